name: Check and publish

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

# A newer push replaces a run, so an older site is never published over a newer one.
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          # Colab's Python, then the book's: the last is the default.
          python-version: |
            3.13
            3.11
      - run: make lint test test-colab test-install test-build

  book:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: |
            3.13
            3.11
      - run: make book test-site test-notebooks
      - uses: actions/upload-artifact@v6
        with:
          name: site
          path: _build/html
          include-hidden-files: true # .binder and .nojekyll
          retention-days: 7

  # The one job that can write, and it runs none of the book's code. Colab and Binder
  # read a branch, so the site goes to gh-pages and not straight to Pages.
  publish:
    if: github.ref == 'refs/heads/main'
    needs: [package, book]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: site
      - name: Replace the gh-pages branch
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          git init --quiet --initial-branch gh-pages
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git add --all
          git commit --quiet --message "Publish $GITHUB_SHA"
          git push --force "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git" gh-pages
