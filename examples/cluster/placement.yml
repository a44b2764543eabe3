# Gives each web host two Solr servers, and restarts only the hosts whose list changes, in the batches of a rollout.
# lists.json holds the lists in use. Keep it beside the inventory, in version control.
#   hostorder serve &
#   ansible-playbook -i examples/cluster/hosts examples/cluster/placement.yml
- name: Plan the lists and the rollout
  hosts: web
  gather_facts: false
  vars:
    hostorder_url: http://127.0.0.1:8080
    in_use: "{{ lookup('file', 'lists.json') | from_json }}"
    new_hosts: "{{ groups.web | reject('in', in_use) | list }}"
    # Within --limit, if there is one.
    pending: "{{ (placed.json.restart + new_hosts) | select('in', ansible_play_hosts_all) | list }}"
  tasks:
    - name: Ask once for all hosts
      delegate_to: localhost
      run_once: true
      check_mode: false
      block:
        - name: Ask for the lists
          ansible.builtin.uri:
            url: "{{ hostorder_url }}/dist-sort/batch"
            method: POST
            body_format: json
            body:
              ref_list: "{{ groups.web }}"
              src_list: "{{ groups.solr }}"
              strategy: balanced
              count: 2
              previous: "{{ in_use }}"
              slack: 10
          register: placed

        - name: Ask for the batches
          ansible.builtin.uri:
            url: "{{ hostorder_url }}/rollout"
            method: POST
            body_format: json
            body:
              sources:
                - name: hosts
                  content: "{{ lookup('file', 'hosts', rstrip=false) }}"
              pattern: "{{ pending }}"
              max_down:
                - {hosts: web, max: 34%}
              strict: true
          when: pending | length > 0
          register: planned

        - name: Keep both where the next play can find them
          ansible.builtin.set_fact:
            lists: "{{ placed.json.sorted_lists }}"
            rollout: "{{ planned.json | default({'hosts': '!all', 'serial': 1}) }}"
          delegate_facts: true

- name: Restart
  hosts: "{{ hostvars.localhost.rollout.hosts }}"
  serial: "{{ hostvars.localhost.rollout.serial }}"
  any_errors_fatal: true
  gather_facts: false
  vars:
    lists: "{{ hostvars.localhost.lists }}"
  pre_tasks:
    # Ansible goes on to the next batch after an unreachable host, even with any_errors_fatal.
    - name: Stop if a host was lost
      ansible.builtin.assert: {that: ansible_play_hosts == ansible_play_hosts_all, quiet: true}
      tags: always
  tasks:
    - name: Write the configuration and restart the service
      ansible.builtin.debug:
        msg: "Restarting {{ inventory_hostname }} with {{ lists[inventory_hostname] | join(',') }}"

    # After each batch, so that the file is still true if a later one fails.
    - name: Record the lists that are now in use
      ansible.builtin.copy:
        dest: "{{ playbook_dir }}/lists.json"
        content: "{{ (still_in_use + just_set) | items2dict | to_nice_json }}\n"
      vars:
        still_in_use: "{{ lookup('file', 'lists.json') | from_json | dict2items | selectattr('key', 'in', lists) | list }}"
        just_set: "{{ lists | dict2items | selectattr('key', 'in', ansible_play_batch) | list }}"
      delegate_to: localhost
      run_once: true
