#!/usr/bin/env bats
# The recipes for CI: the GitHub action and the GitLab job.

load common

DARKROOM=$DATA/perfetto/darkroom

prepare() {
    echo '<budgets><budget function="." of="self" max-growth="5%"/></budgets>' >budgets.xml
    mkdir recordings
    cp "$DARKROOM.pftrace" recordings/
}

# action BASE NEW [ARGUMENTS]: runs the step of action.yml as a runner would.
action() {
    rm -f output summary
    GITHUB_ACTION_PATH=$ROOT GITHUB_OUTPUT=output GITHUB_STEP_SUMMARY=summary \
        INPUT_BUDGETS=budgets.xml INPUT_BASE=$1 INPUT_NEW=$2 INPUT_ARGUMENTS=${3:-} \
        INPUT_ALLOW_MISSING_BASE=true INPUT_JUNIT=out/junit.xml INPUT_MARKDOWN=out/result.md \
        INPUT_HTML=page/result.html bash -c "$(sed -n 's/^ *run: //p' "$ROOT/action.yml")"
}

# job CACHE_POLICY: runs the script of the GitLab job.
job() {
    TRACEMILL_BUDGETS=budgets.xml TRACEMILL_NEW=recordings TRACEMILL_CACHE_POLICY=$1 \
        sh -ec "$(sed -n '/^    - |$/,/^  artifacts:/s/^      //p' "$ROOT/contrib/gitlab-ci.yml")"
}

# bats test_tags=no-program
@test "the sample workflow and the action pass actionlint" {
    need actionlint
    mkdir -p .git .github/workflows tools/tracemill
    cp "$ROOT/action.yml" tools/tracemill/
    cp "$ROOT/contrib/github-workflow.yml" .github/workflows/
    actionlint
    sed -i 's/ budgets: budgets.xml/ budgetz: budgets.xml/' .github/workflows/*
    run -1 actionlint
    contains "$output" 'input "budgetz" is not defined'
}

# bats test_tags=no-program
@test "the action hands the script each input that it reads, as data" {
    same "$(grep -o 'INPUT_[A-Z_]*' "$ROOT/action.yml" | sort -u)" \
        "$(grep -o 'INPUT_[A-Z_]*' "$ROOT/scripts/action.sh" | sort -u)"
    same "$(grep 'inputs\.' "$ROOT/action.yml" | grep -vc '^ *INPUT_')" 0
}

@test "the action passes on the status, the summary and the JUnit file" {
    prepare
    run -0 action absent recordings
    contains "$(cat summary)" skipped
    odd="a \$(touch ran); b.pftrace"
    cp "$DARKROOM-slower.pftrace" "$odd"
    run -1 action recordings "$odd"$'\n\n'"$odd"$'\r\n'
    same "$(cat output)" status=1
    contains "$(cat summary)" 'blur\_rows'
    grep -q '<failure' out/junit.xml
    grep -q '>FAILED<' page/result.html
    [ ! -e ran ]
    run -0 action recordings "$odd" --ignore=blur
    run -3 action recordings absent
    same "$(cat output)" status=3
    [ ! -e summary ]
}

@test "the action warns of a base that is not there" {
    prepare
    mkdir empty
    for base in absent empty $'recordings\n50%0Aoff' ''; do
        run -0 action "$base" recordings
        same "$(grep -c '^::warning title=tracemill::' <<<"$output")" 1
    done
    run -0 action 50%0Aoff recordings
    contains "$output" 'The base 50%250Aoff does not exist'
    run -0 action recordings recordings
    [[ $output != *::warning* ]]
}

# bats test_tags=no-program
@test "the GitLab example runs its other jobs for merge requests too" {
    same "$(sed -n '/^workflow:/,+2p' "$ROOT/contrib/gitlab-ci.yml" | xargs)" \
        "workflow: rules: - if: \$CI_PIPELINE_SOURCE == merge_request_event"
}

@test "the GitLab job keeps the default branch as the base, and fails a slower one" {
    prepare
    run -0 job pull-push
    cp "$DARKROOM-slower.pftrace" recordings/darkroom.pftrace
    run -1 job pull
    grep -q '<failure' tracemill-junit.xml
    grep -q '>FAILED<' tracemill.html
    grep -q FAILED tracemill.md
    run -1 job pull-push
    run -0 job pull
}
