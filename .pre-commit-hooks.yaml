- id: hostorder
  name: Check the Ansible inventory
  description: Fails on a broken inventory or vars file, and on any warning about one.
  language: rust
  # The inventory may hold secrets, which `pre-commit run --verbose` would show.
  entry: sh -c 'hostorder inventory --strict --skip-encrypted "$@" > /dev/null' hostorder
  pass_filenames: false
  always_run: true
