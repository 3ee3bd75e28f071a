name: cann-triage
description: Diagnose a failed ttk run, and leave a job summary, annotations, an HTML report, JUnit XML and tickets.

inputs:
  paths:
    description: The run's logs, one folder, file or archive to a line.
    required: true
  report-dir:
    description: Where the reports and tickets go.
    default: triage
  baseline:
    description: An earlier report.json. While that file does not exist, there is no baseline.
    default: ""
  fail-on:
    description: any, operator or new. Without it, nothing that the step finds fails the job.
    default: ""
  lang:
    description: zh or en.
    default: ""
  options:
    description: Further options for `cann-triage analyze`, one to a line, as --name=value.
    default: ""
  python:
    description: Python 3.10 or later. cann-triage is installed into an environment of its own.
    default: python3

outputs:
  report-dir:
    description: The folder that holds the reports.
    value: ${{ inputs.report-dir }}

runs:
  using: composite
  steps:
    - name: Install cann-triage
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/cann-triage"
        "$RUNNER_TEMP/cann-triage/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Diagnose
      shell: bash
      # Inputs arrive as variables, so that none is ever read as shell code.
      env:
        TRIAGE_PATHS: ${{ inputs.paths }}
        TRIAGE_REPORT_DIR: ${{ inputs.report-dir }}
        TRIAGE_BASELINE: ${{ inputs.baseline }}
        TRIAGE_FAIL_ON: ${{ inputs.fail-on }}
        TRIAGE_LANG: ${{ inputs.lang }}
        TRIAGE_OPTIONS: ${{ inputs.options }}
      run: |
        arguments=("--report-dir=$TRIAGE_REPORT_DIR")
        if [ -f "$TRIAGE_BASELINE" ]; then arguments+=("--baseline=$TRIAGE_BASELINE"); fi
        if [ -n "$TRIAGE_FAIL_ON" ]; then arguments+=("--fail-on=$TRIAGE_FAIL_ON"); fi
        if [ -n "$TRIAGE_LANG" ]; then arguments+=("--lang=$TRIAGE_LANG"); fi
        while read -r line; do
          if [ -n "$line" ]; then arguments+=("$line"); fi
        done <<< "$TRIAGE_OPTIONS"$'\n--\n'"$TRIAGE_PATHS"
        "$RUNNER_TEMP/cann-triage/bin/cann-triage" analyze "${arguments[@]}"
