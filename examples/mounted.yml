# Asks a mounted inventory for the batches of a rolling restart.
#   export HOSTORDER_TOKEN=$(openssl rand -hex 32)
#   hostorder serve --inventory prod=examples/inventory &
#   ansible-playbook -i examples/inventory examples/mounted.yml
- name: Plan a rolling restart from a mount
  hosts: localhost
  gather_facts: false
  vars:
    hostorder_url: http://127.0.0.1:8080
    hostorder_token: "{{ lookup('env', 'HOSTORDER_TOKEN') }}"
  tasks:
    - name: Ask for the batches
      ansible.builtin.uri:
        url: "{{ hostorder_url }}/inventories/prod/hosts?{{ options | urlencode }}"
        headers:
          Authorization: "Bearer {{ hostorder_token }}"
        use_netrc: false  # An entry in ~/.netrc would replace the header.
      vars:
        options: {pattern: "prod:&web", serial: "1,50%", strict: true}
      check_mode: false
      register: plan

    - name: Show them
      ansible.builtin.debug:
        msg: "{{ plan.json.batches | map('join', ' ') | join(', then ') }}"
