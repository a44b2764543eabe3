# Restarts the cluster in the batches of a rollout, which one call plans.
#   hostorder serve &
#   ansible-playbook -i examples/cluster/hosts examples/cluster/rollout.yml [--limit PATTERN]
- name: Plan the rollout
  # Not localhost, which --limit would leave out.
  hosts: all
  gather_facts: false
  vars:
    hostorder_url: http://127.0.0.1:8080
    request:
      sources:
        - name: hosts
          content: "{{ lookup('file', 'hosts', rstrip=false) }}"
      # Otherwise Ansible would drop hosts from the batches, and fill those up with hosts of the next.
      limit: "{{ ansible_limit | default('all') }}"
      strict: true
  tasks:
    - name: Ask for the batches
      ansible.builtin.uri:
        url: "{{ hostorder_url }}/rollout"
        method: POST
        body_format: json
        body: "{{ lookup('file', 'rules.yml') | from_yaml | combine(request) }}"
      delegate_to: localhost
      run_once: true
      check_mode: false
      register: plan
      tags: always

    - name: Keep them where the next play can find them
      ansible.builtin.set_fact:
        rollout: "{{ plan.json }}"
      delegate_to: localhost
      delegate_facts: true
      run_once: true
      tags: always

- name: Restart
  hosts: "{{ hostvars.localhost.rollout.hosts }}"
  serial: "{{ hostvars.localhost.rollout.serial }}"
  # A host that failed is down, so the rest needs a new plan.
  any_errors_fatal: true
  gather_facts: false
  pre_tasks:
    - name: Stop unless this is a planned batch
      ansible.builtin.assert:
        that: ansible_play_batch in hostvars.localhost.rollout.batches
        quiet: true
      run_once: true
      tags: always

    # Ansible goes on to the next batch after an unreachable host, even with any_errors_fatal.
    - name: Stop if a host was lost
      ansible.builtin.assert: {that: ansible_play_hosts == ansible_play_hosts_all, quiet: true}
      tags: always
  tasks:
    - name: Restart the service
      ansible.builtin.debug:
        msg: "Restarting {{ ansible_play_batch | join(' ') }}"
      run_once: true
