db: {host: staging-db, port: 5432, name: app}
db_url: "pg://{{ db.host }}:{{ db.port }}/{{ db.name }}"
installer: "{{ ansible_pkg_mgr }}"
