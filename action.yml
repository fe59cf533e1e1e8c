name: tracemill check
description: Fails the job when performance recordings break a budget, and says which function did.
branding: {icon: activity, color: orange}

inputs:
  budgets:
    description: The budgets file.
    required: true
  new:
    description: The recordings to check, or directories of them, one to a line.
    required: true
  base:
    description: The recordings to compare with, likewise.
    default: ''
  allow-missing-base:
    description: With 'true', a base that does not exist yet skips the limits on growth, with a warning.
    default: 'true'
  arguments:
    description: More arguments of tracemill check, one to a line, such as --symbols=out/symbols.
    default: ''
  junit:
    description: Where to write the results as JUnit XML.
    default: tracemill-junit.xml
  markdown:
    description: Where to write them as Markdown. They go to the job's summary too.
    default: tracemill.md
  html:
    description: Where to write them as a page with a flame graph, to keep as an artifact.
    default: tracemill.html

outputs:
  status:
    description: 0 if all budgets hold, 1 if one is broken or lost data leaves that open, 2 for a wrong setup, 3 for unreadable input.
    value: ${{ steps.check.outputs.status }}

runs:
  using: composite
  steps:
    - id: check
      shell: bash
      # Inputs reach the script as data, and are never part of its text.
      env:
        INPUT_BUDGETS: ${{ inputs.budgets }}
        INPUT_NEW: ${{ inputs.new }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ALLOW_MISSING_BASE: ${{ inputs.allow-missing-base }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_JUNIT: ${{ inputs.junit }}
        INPUT_MARKDOWN: ${{ inputs.markdown }}
        INPUT_HTML: ${{ inputs.html }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
