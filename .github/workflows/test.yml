name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - if: runner.os == 'Linux'
        name: Install the programs that some tests drive
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap tmux
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - if: runner.os == 'macOS'
        run: brew install tmux
      - if: runner.os != 'Windows'
        run: npm test
      # Most of the suite needs signals, file modes or a POSIX terminal.
      - if: runner.os == 'Windows'
        run: npm run test:portable
      - if: runner.os == 'Windows'
        run: npm run release -- windows-x64
      - if: runner.os == 'Windows'
        name: Install the archive, start each launcher, and uninstall
        shell: pwsh
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          Expand-Archive dist/release/mercury-v*-windows-x64.zip $env:RUNNER_TEMP
          $unpacked = "$env:RUNNER_TEMP/mercury/mercury.exe"
          $bin = "$env:LOCALAPPDATA/Mercury/bin"
          & $unpacked install --allow-unsigned
          foreach ($launcher in 'mercury.cmd', 'mercury.ps1') {
            $status = & "$bin/$launcher" update --status --json | ConvertFrom-Json
            if ($status.channel -ne 'managed') { throw "$launcher did not start the installed copy" }
          }
          # Through the launcher that it deletes, which must still exit 0.
          & "$bin/mercury.cmd" install --uninstall
          if (Test-Path "$bin/mercury.cmd") { throw 'The launcher was left behind' }
