# The binary as the dist_sort module, with no server. Link it into library/ first:
#   mkdir -p examples/library && ln -s "$(command -v hostorder)" examples/library/dist_sort
#   ansible-playbook -i examples/inventory examples/module.yml
- name: Spread the web hosts over the database servers
  hosts: web
  gather_facts: false
  tasks:
    - name: Order the servers for this host
      dist_sort:
        value_to_lookup: "{{ inventory_hostname }}"
        ref_list: "{{ groups.web }}"
        src_list: "{{ groups.db | join(',') }}"
      delegate_to: localhost  # Or else the binary is copied to each host, and must be built for it.
      register: db_order

    - name: Use it
      ansible.builtin.debug:
        msg: "{{ inventory_hostname }} tries {{ db_order.sorted_list }}"
