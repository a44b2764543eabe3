# Gives each web host two Solr servers, and restarts only the hosts whose list changes, with no service running.
# lists.json holds the lists in use. Keep it beside the inventory, in version control.
#   ansible-playbook -i examples/cluster/hosts examples/cluster/keep-lists.yml
- name: Plan the lists
  hosts: web
  gather_facts: false
  vars:
    in_use: "{{ lookup('file', 'lists.json') | from_json }}"
    placed: "{{ groups.solr | hostorder.core.dist_sort_batch(groups.web, strategy='balanced', count=2, previous=in_use) }}"
  tasks:
    # As facts, since a variable would be evaluated anew once the file has changed.
    - name: Keep the answer where the next play can find it
      ansible.builtin.set_fact:
        lists: "{{ placed.sorted_lists }}"
        pending: "{{ placed.restart + groups.web | reject('in', in_use) | list }}" # new hosts too
      delegate_to: localhost
      delegate_facts: true
      run_once: true

- name: Restart
  vars:
    lists: "{{ hostvars.localhost.lists }}"
    plan: "{{ lookup('hostorder.core.rollout', hostvars.localhost.pending, max_down=[{'hosts': 'web', 'max': '34%'}]) }}"
  hosts: "{{ plan.hosts }}"
  serial: "{{ plan.serial }}"
  any_errors_fatal: true
  gather_facts: false
  pre_tasks:
    # Ansible goes on to the next batch after an unreachable host, even with any_errors_fatal.
    - name: Stop if a host was lost
      ansible.builtin.assert: {that: ansible_play_hosts == ansible_play_hosts_all, quiet: true}
      tags: always
  tasks:
    - name: Write the configuration and restart the service
      ansible.builtin.debug:
        msg: "Restarting {{ inventory_hostname }} with {{ lists[inventory_hostname] | join(',') }}"

    # After each batch, so that the file is still true after a failure or a --limit.
    - name: Record the lists that are now in use
      ansible.builtin.copy:
        dest: "{{ playbook_dir }}/lists.json"
        content: "{{ lookup('file', 'lists.json') | from_json | combine(just_set) | to_nice_json }}\n"
      vars:
        just_set: "{{ dict(ansible_play_batch | zip(ansible_play_batch | map('extract', lists))) }}"
      delegate_to: localhost
      run_once: true
