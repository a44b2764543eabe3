- name: Deploy the app
  hosts: "{{ target | default('web') }}"
  serial: 1
  gather_facts: false
  vars_files: [production.yml]
  roles: [app]
