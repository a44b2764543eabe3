# Asks what an inventory means, fails on any warning, and shows where a value comes from.
#   ansible-playbook -i examples/inventory examples/inventory.yml
- name: Check an inventory
  hosts: localhost
  gather_facts: false
  vars:
    hostorder_url: http://127.0.0.1:8080
  tasks:
    - name: Send the inventory's files
      ansible.builtin.uri:
        url: "{{ hostorder_url }}/inventory"
        method: POST
        body_format: json
        body:
          strict: true
          explain: true
          sources:
            - name: inventory
              files:
                # Without rstrip=false, a file's last value could lose its final newline.
                hosts: "{{ lookup('file', 'inventory/hosts', rstrip=false) }}"
                group_vars/web.yml: "{{ lookup('file', 'inventory/group_vars/web.yml', rstrip=false) }}"
                host_vars/web1.yml: "{{ lookup('file', 'inventory/host_vars/web1.yml', rstrip=false) }}"
      check_mode: false
      register: meaning

    - name: Say which definition won
      ansible.builtin.debug:
        msg: "http_port of web1 is {{ winner.value }}, from {{ winner.source }}:{{ winner.line }}"
      vars:
        winner: "{{ meaning.json.explain.hostvars.web1.http_port[0] }}"
