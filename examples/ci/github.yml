# .github/workflows/nightly.yml, in the ttk checkout
name: nightly
on:
  schedule:
    - cron: "0 18 * * *"

jobs:
  test:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - name: Run the tests
        shell: bash # with pipefail, so that tee does not hide a failure
        run: |
          mkdir -p results log
          python3 -m ttk e2e -i cases.csv -o results/cases.csv -c -d --aclgraph 2>&1 | tee results/console.log

      - name: Fetch last night's report
        if: always()
        uses: actions/cache/restore@v4
        with:
          path: triage/report.json
          key: triage-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: triage-
      - if: always()
        uses: your-org/cann-triage@main # wherever you keep this repository
        with:
          paths: |
            results
            log
          baseline: triage/report.json
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: triage/report.json
          key: triage-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: triage
          path: triage
