ntp: {servers: [ntp.example.test], poll: 4}
