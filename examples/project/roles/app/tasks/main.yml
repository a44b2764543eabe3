- name: Show the database
  ansible.builtin.debug:
    var: db_url
