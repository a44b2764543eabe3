# Restarts the cluster safely, and gives each web host its search servers, with no service running.
#   ansible-playbook -i examples/cluster/hosts -i examples/cluster/zz.hostorder.yml examples/cluster/plugins.yml
- name: Restart
  vars:
    rules:
      - {per: "children:quorums", max: minority}
      - {hosts: web, max: 34%}
    plan: "{{ lookup('hostorder.core.rollout', 'all', max_down=rules) }}"
    search_servers: "{{ groups.solr | hostorder.core.dist_sort(inventory_hostname, groups.web, count=2) }}"
  hosts: "{{ plan.hosts }}"
  serial: "{{ plan.serial }}"
  # A host that failed is down, so the rest needs a new plan.
  any_errors_fatal: true
  gather_facts: false
  pre_tasks:
    # Ansible goes on to the next batch after an unreachable host, even with any_errors_fatal.
    - name: Stop if a host was lost
      ansible.builtin.assert: {that: ansible_play_hosts == ansible_play_hosts_all, quiet: true}
      tags: always
  tasks:
    - name: Write the configuration
      ansible.builtin.debug:
        msg: "{{ inventory_hostname }} uses {{ search_servers | join(', ') }}"
      when: "'web' in group_names"

    - name: Restart the service
      ansible.builtin.debug:
        msg: "Restarting {{ ansible_play_batch | join(' ') }}"
      run_once: true
