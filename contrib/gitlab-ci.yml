# A GitLab job that holds recordings to their budgets. Include this file, and extend the job:
#
#   performance:
#     extends: .tracemill-check
#     needs: [record]
#
# tracemill must be on PATH, and an earlier job must leave the recordings as artifacts. The default
# branch keeps its own in the cache, as the base for all others.

# Without these rules, a job that has none of its own, such as `record`, is left out of a merge
# request's pipeline, and each push starts a second pipeline. A project's own `workflow` overrides
# them, and must admit merge requests too.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push"
      when: never
    - when: always

.tracemill-check:
  stage: test
  variables:
    TRACEMILL_BUDGETS: budgets.xml
    TRACEMILL_NEW: recordings
  cache:
    key: tracemill-base-$CI_JOB_NAME_SLUG
    paths: [tracemill-base]
    # Protected and other branches have separate caches otherwise.
    unprotect: true
    when: always
    policy: $TRACEMILL_CACHE_POLICY
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      variables: {TRACEMILL_CACHE_POLICY: pull-push}
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH
      variables: {TRACEMILL_CACHE_POLICY: pull}
  script:
    - |
      status=0
      tracemill check --budgets "$TRACEMILL_BUDGETS" --allow-missing-base --base tracemill-base \
        --new "$TRACEMILL_NEW" --junit tracemill-junit.xml --markdown tracemill.md \
        --html tracemill.html || status=$?
      if [ "$status" -le 1 ] && [ "$TRACEMILL_CACHE_POLICY" = pull-push ]; then
        rm -rf tracemill-base && mkdir tracemill-base && cp -R "$TRACEMILL_NEW" tracemill-base/
      fi
      exit "$status"
  artifacts:
    when: always
    expose_as: performance
    paths: [tracemill.html, tracemill.md]
    reports:
      junit: tracemill-junit.xml
