# Each node runs a client and a server, and tries its own server first.
#   ansible-playbook -i examples/inventory examples/own-node.yml
- name: Prefer the server on the same node
  hosts: db
  gather_facts: false
  vars:
    hostorder_url: http://127.0.0.1:8080
  tasks:
    - name: Order the servers for all nodes
      ansible.builtin.uri:
        url: "{{ hostorder_url }}/dist-sort/batch"
        method: POST
        body_format: json
        body:
          ref_list: "{{ groups.db }}"
          src_list: "{{ groups.db | join(',') }}"
          strategy: balanced
          # Each node is a zone of its own.
          zones: "{{ dict(groups.db | zip(groups.db)) }}"
      run_once: true
      delegate_to: localhost
      check_mode: false
      register: db_order

    - name: Use this node's order
      ansible.builtin.debug:
        msg: "{{ inventory_hostname }} tries {{ db_order.json.sorted_lists[inventory_hostname] }}"
