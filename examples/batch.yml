# Gives every web host its own order of the database servers, with one call for all of them.
#   ansible-playbook -i examples/inventory examples/batch.yml
- name: Spread the web hosts over the database servers
  hosts: web
  gather_facts: false
  vars:
    hostorder_url: http://127.0.0.1:8080
  tasks:
    - name: Order the servers for all hosts
      ansible.builtin.uri:
        url: "{{ hostorder_url }}/dist-sort/batch"
        method: POST
        body_format: json
        body:
          ref_list: "{{ groups.web }}"
          src_list: "{{ groups.db | join(',') }}"
      run_once: true
      delegate_to: localhost
      check_mode: false  # The call changes nothing, and --check would skip it.
      register: db_order

    - name: Use this host's order
      ansible.builtin.debug:
        msg: "{{ inventory_hostname }} tries {{ db_order.json.sorted_lists[inventory_hostname] }}"
