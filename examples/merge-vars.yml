# Merges a host's variables by priority: foo is overridden, bar is not, and baz is added.
#   ansible-playbook -i examples/inventory examples/merge-vars.yml
- name: Ask which values win
  hosts: localhost
  gather_facts: false
  vars:
    hostorder_url: http://127.0.0.1:8080
    www: www.example.com
  tasks:
    - name: Merge the resources
      ansible.builtin.uri:
        url: "{{ hostorder_url }}/merge-vars"
        method: POST
        body_format: json
        body:
          strict: true
          resources:
            - {type: ansible_host, name: www, inventory_hostname: "{{ www }}", vars: {foo: aaa, bar: bbb}}
            - {type: ansible_host_var, name: override, inventory_hostname: "{{ www }}", key: foo, value: ccc}
            - {type: ansible_host_var, name: underride, inventory_hostname: "{{ www }}", variable_priority: 40, key: bar, value: ddd}
            - {type: ansible_host_var, name: extra, inventory_hostname: "{{ www }}", variable_priority: 40, key: baz, value: eee}
      check_mode: false
      register: merged

    - name: Check the values
      ansible.builtin.assert:
        that: "merged.json.hostvars[www] == {'foo': 'ccc', 'bar': 'bbb', 'baz': 'eee'}"
