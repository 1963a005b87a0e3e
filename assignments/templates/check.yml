# Checks the exercises on every push. Set the repository or organisation variable TRANSFORMER_STEPS_GIT to the
# address that your class installs transformer-steps from.
name: check
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - name: Install the checker
        env:
          SOURCE: ${{ vars.TRANSFORMER_STEPS_GIT }}
          CARGO_PROFILE_RELEASE_OPT_LEVEL: 0
        run: |
          rustup update stable
          [ ! -f answers.py ] || { sudo apt-get update && sudo apt-get install -y python3-numpy; }
          cargo install --locked --git "${SOURCE:?set the variable TRANSFORMER_STEPS_GIT}" transformer-steps
      - run: transformer-steps assignment check
