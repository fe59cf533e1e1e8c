# A workflow that holds each pull request to the recordings of the latest run on main.
# It expects tracemill's source in tools/tracemill, and a script record.sh of your own.
name: performance
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  budgets:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/cache/restore@v4
        with:
          path: base
          key: recordings-${{ github.event.pull_request.base.sha || github.event.before }}
          restore-keys: recordings-
      - run: ./record.sh recordings
      - id: gate
        uses: ./tools/tracemill
        with:
          budgets: budgets.xml
          base: base
          new: recordings
      - if: ${{ !cancelled() && steps.gate.outputs.status != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: performance
          path: |
            recordings
            tracemill-junit.xml
            tracemill.md
            tracemill.html
      # What is on main is the next base, even if it was let through in spite of a budget.
      - id: rotate
        if: ${{ !cancelled() && github.event_name == 'push' && contains(fromJSON('["0", "1"]'), steps.gate.outputs.status) }}
        run: rm -rf base && mv recordings base
      - if: ${{ !cancelled() && steps.rotate.outcome == 'success' }}
        uses: actions/cache/save@v4
        with:
          path: base
          key: recordings-${{ github.sha }}
