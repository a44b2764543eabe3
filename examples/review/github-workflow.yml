# For .github/workflows in an Ansible repository. It writes what a pull request will do to the summary of the run.
# It posts nothing, and needs no secret.
name: What will change
on: pull_request
permissions:
  contents: read
jobs:
  diff:
    runs-on: ubuntu-latest
    steps:
      # Before the checkout, so that no file of the pull request can pick the compiler.
      - name: Install hostorder
        env:
          # The git address of your copy of hostorder.
          SOURCE: ${{ vars.HOSTORDER_SOURCE }}
        run: cargo install --locked --git "$SOURCE" hostorder
      # This is the pull request merged into its base, which is the first parent.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - name: Write the diff
        run: |
          hostorder diff HEAD~ HEAD --format markdown > diff.md
          cat diff.md >> "$GITHUB_STEP_SUMMARY"
      - name: Stop an accident
        run: hostorder diff HEAD~ HEAD --max-removed 10%
