# .gitlab-ci.yml, in the ttk checkout. cann-triage is installed on the runner.
nightly:
  script:
    - cann-triage run --db history.db -- python3 -m ttk e2e -i cases.csv -c -d --aclgraph 2>&1
  cache: # the history marks each problem as new or still there
    key: triage
    paths: [history.db]
    when: always
  artifacts:
    when: always
    expose_as: triage
    paths: [triage/]
    reports:
      junit: triage/junit.xml
