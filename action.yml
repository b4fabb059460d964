name: careen
description: Test a Flux or Argo CD repository, and keep one comment on the pull request with what it changes in the cluster
branding:
  icon: anchor
  color: blue

inputs:
  path:
    description: The repository's root, or one cluster's entry folder
    default: ""
  config:
    description: A careen.toml that may set any flag. Do not name one that a stranger's pull request can edit
    default: ""
  base:
    description: The revision to compare with. By default it is what the pull request merges into
    default: ""
  test:
    description: Run `careen test`
    default: "true"
  diff:
    description: Run `careen diff`, on a pull request or when `base` is set
    default: "true"
  deny:
    description: Fail the job on hazards with these codes, between commas; `hazards` stands for all
    default: ""
  comment:
    description: Put the diff into a comment on the pull request
    default: "true"
  name:
    description: Tells this comment from those of other entries of a matrix
    default: ""
  token:
    description: Writes the comment, and fetches the base if the checkout has kept no login. careen never sees it
    default: ${{ github.token }}
  restrict-egress:
    description: Refuse sources at private, loopback and link-local addresses
    default: "true"
  cache:
    description: Keep sources and renders between runs
    default: "true"
  archive:
    description: The path or URL of a release archive. Without one, the action takes the release of its own tag, or else builds careen
    default: ""
  sha256:
    description: The archive's checksum, which a URL must have. Without `archive`, it pins the release
    default: ""

outputs:
  changed:
    description: Whether the diff has changes
    value: ${{ steps.review.outputs.changed }}
  report:
    description: The path of the diff as Markdown
    value: ${{ steps.review.outputs.report }}

# Inputs reach the scripts only as variables, so no name of a branch or a folder can become code.
runs:
  using: composite
  steps:
    - id: plan
      shell: bash
      env:
        INPUT_NAME: ${{ inputs.name }}
        INPUT_PATH: ${{ inputs.path }}
      run: bash "$GITHUB_ACTION_PATH/action/plan.sh"

    # It comes before any step with `uses`, after which the two `github.action_` values may be that action's.
    - id: install
      shell: bash
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_ARCHIVE: ${{ inputs.archive }}
        INPUT_SHA256: ${{ inputs.sha256 }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"

    - id: built
      if: steps.install.outputs.found == 'false'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.plan.outputs.folder }}/built-${{ steps.plan.outputs.source }}
        key: careen-program-${{ runner.os }}-${{ runner.arch }}-${{ steps.plan.outputs.source }}

    - if: steps.install.outputs.found == 'false'
      shell: bash
      env:
        SOURCE: ${{ steps.plan.outputs.source }}
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"

    - if: steps.install.outputs.found == 'false' && steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.plan.outputs.folder }}/built-${{ steps.plan.outputs.source }}
        key: ${{ steps.built.outputs.cache-primary-key }}

    - id: sources
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.plan.outputs.folder }}/cache
        key: careen-cache-${{ steps.plan.outputs.id }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: careen-cache-${{ steps.plan.outputs.id }}-

    - id: review
      shell: bash
      env:
        ID: ${{ steps.plan.outputs.id }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_DENY: ${{ inputs.deny }}
        INPUT_DIFF: ${{ inputs.diff }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_RESTRICT_EGRESS: ${{ inputs.restrict-egress }}
        INPUT_TEST: ${{ inputs.test }}
        INPUT_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
      run: bash "$GITHUB_ACTION_PATH/action/review.sh"

    - if: inputs.cache == 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.plan.outputs.folder }}/cache
        key: ${{ steps.sources.outputs.cache-primary-key }}

    - shell: bash
      env:
        FAILED: ${{ steps.review.outputs.failed }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
        NOTEWORTHY: ${{ steps.review.outputs.noteworthy }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        REPORT: ${{ steps.review.outputs.report }}
      run: |
        bash "$GITHUB_ACTION_PATH/action/comment.sh"
        [[ $FAILED == false ]]
