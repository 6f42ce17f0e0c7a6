# A job for a project's .gitlab-ci.yml, on a runner that has prun's module. It builds the merge
# request and its base, and fails if the program became more than 10% slower.
# Untested on GitLab.
performance:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
    LAUNCH: mpirun -n 4
  script:
    - module load prun
    - git worktree add --force --detach base "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - make -C base app
    - make app
    - $PRUN_ROOT/share/prun/jobs/regression.sh 10 base/app ./app
  artifacts:
    when: always
    paths:
      - profiles.*/
