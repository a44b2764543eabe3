# Single calls, as the dist_sort module makes them: plain, with a modifier, with a delimiter, with both, and failing.
#   ansible-playbook -i examples/inventory examples/dist-sort.yml
- name: Ask for one host's order
  hosts: web2
  gather_facts: false
  check_mode: false
  vars:
    hostorder_url: http://127.0.0.1:8080
    question:
      value_to_lookup: "{{ inventory_hostname }}"
      ref_list: "{{ groups.web }}"
  module_defaults:
    ansible.builtin.uri:
      url: "{{ hostorder_url }}/dist-sort"
      method: POST
      body_format: json
  tasks:
    - name: Rotate the servers by the host's position
      ansible.builtin.uri:
        body: "{{ question | combine({'src_list': 'mq1:5672,mq2:5672,mq3:5672'}) }}"
      register: plain

    - name: Add a modifier to the position
      ansible.builtin.uri:
        body: "{{ question | combine({'src_list': 'mq1:5672,mq2:5672,mq3:5672', 'sort_modifier': 7}) }}"
      register: modified

    - name: Use another delimiter
      ansible.builtin.uri:
        body: "{{ question | combine({'src_list': 'Server1|Server2|Server3', 'delimiter': '|'}) }}"
      register: piped

    - name: Come full circle, which is no change
      ansible.builtin.uri:
        body: "{{ question | combine({'src_list': 'Server1|Server2|Server3', 'delimiter': '|', 'sort_modifier': 5}) }}"
      register: unchanged

    - name: Fail on a modifier that is not an integer
      ansible.builtin.uri:
        body: "{{ question | combine({'src_list': 'Server1|Server2|Server3', 'delimiter': '|', 'sort_modifier': 'not int'}) }}"
      register: refused
      ignore_errors: true

    - name: Check the answers
      ansible.builtin.assert:
        that:
          - plain.json.sorted_list == 'mq2:5672,mq3:5672,mq1:5672'
          - modified.json.sorted_list == 'mq3:5672,mq1:5672,mq2:5672'
          - piped.json.sorted_list == 'Server2|Server3|Server1'
          - not unchanged.json.changed
          - refused is failed and refused.json.msg == 'Failed Process'
