name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  edge:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - name: Install Edge where the image lacks it
        if: runner.os == 'macOS'
        run: test -d "/Applications/Microsoft Edge.app" || brew install --cask microsoft-edge
      - name: Let the browser's sandbox start
        if: runner.os == 'Linux'
        run: |
          microsoft-edge --version
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/test
      - run: scripts/lint
        if: runner.os == 'Linux'
