db: {host: prod-db, port: 5433}
