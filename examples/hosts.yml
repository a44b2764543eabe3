# Shows the batches of a rolling restart before it starts.
#   ansible-playbook -i examples/inventory examples/hosts.yml
- name: Plan a rolling restart
  hosts: localhost
  gather_facts: false
  vars:
    hostorder_url: http://127.0.0.1:8080
  tasks:
    - name: Ask for the batches
      ansible.builtin.uri:
        url: "{{ hostorder_url }}/hosts"
        method: POST
        body_format: json
        body:
          sources:
            - name: hosts
              content: "{{ lookup('file', 'inventory/hosts', rstrip=false) }}"
          pattern: "prod:!db[0]"
          serial: [1, 50%]
      check_mode: false
      register: plan

    - name: Show them
      ansible.builtin.debug:
        msg: "{{ plan.json.batches | map('join', ' ') | join(', then ') }}"
