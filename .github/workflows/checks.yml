name: Tests and bundles

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheels:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - name: Check that a plain install needs no compiler
        run: python installer/wheels.py

  bundle:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu, since a Linux bundle needs a C library as new as its builder's.
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - name: Install what Linux lacks
        if: runner.os == 'Linux'
        run: sudo .ci/system-packages
      - name: Install what Windows lacks
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - name: Test
        run: python installer/start.py test
      - name: Build the bundle
        run: python installer/bundle.py
      - name: Install the bundle, and use it
        run: python installer/start.py test tests/installer/try_bundle.py
      - uses: actions/upload-artifact@v6
        with:
          name: Villus-${{ matrix.system }}
          path: dist/Villus-*
          if-no-files-found: error
