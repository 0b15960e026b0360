# UNTESTED: this has never run, and neither has the Windows or the macOS build.
# To use it on GitHub, copy it to .github/workflows/.
name: Applications (untested)
on: workflow_dispatch
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: windows-latest, folder: kernelviz }
          - { system: macos-latest, folder: kernelviz.app }
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python run.py build
      # An archive keeps the bundle's links and permissions, which an artifact would lose.
      - run: tar -czf kernelviz-${{ runner.os }}.tar.gz -C dist ${{ matrix.folder }}
      - uses: actions/upload-artifact@v4
        with:
          name: kernelviz-${{ runner.os }}
          path: kernelviz-${{ runner.os }}.tar.gz
