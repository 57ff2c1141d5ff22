name: Mercury review
description: Reviews a pull request and leaves one comment. It runs none of the pull request's code.

inputs:
  archive-url:
    description: The address of a release's .tar.gz for this runner.
    required: true
  archive-sha256:
    description: That archive's SHA-256, from the release's SHA256SUMS.txt.
    required: true
  variables:
    description: The provider's key, and any other variable for Mercury, as lines of NAME=value.
    required: true
  model:
    description: The model. The default is that of the provider whose key is given.
  prompt:
    description: What to look for.
    default: List real faults only, the worst first. Say so if there are none.
  budget:
    description: The most to spend, in dollars. Make it empty for a model that has no price.
    default: "2"
  max-time:
    description: The most time that the model may take.
    default: 10m
  comment:
    description: With false, the review goes only to the job's summary.
    default: "true"
  token:
    description: The token that fetches the commits and posts the comment.
    default: ${{ github.token }}

runs:
  using: node24
  main: integrations/github/main.ts
