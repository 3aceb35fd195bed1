# Replays every push. When that fails, heals and opens a pull request with the proposals against the
# failing branch. The build stays red until someone approves them: see docs/healing.md in retake.
name: retake

on:
  push:
    branches: ["**"]

permissions:
  contents: read

concurrency:
  group: retake-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  replay:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    outputs:
      proposed: ${{ steps.heal.outputs.proposed }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      # Put the repository that you get retake from here.
      - uses: OWNER/retake@v0.1.0

      # Pictures from the last green run, which show a healed page as it was.
      - uses: actions/cache@v6
        with:
          path: .retake/pictures
          key: retake-pictures-${{ github.sha }}
          restore-keys: retake-pictures-

      # Install your app here. retake starts it if retake.yaml has `serve`.

      - name: Replay
        id: replay
        run: retake replay --pictures || { echo "exit=$?" >> "$GITHUB_OUTPUT"; exit 1; }

      - name: Check recordings and proposals
        run: retake check

      # Exit 2 means that retake could not run, which healing cannot mend.
      - name: Heal
        id: heal
        if: failure() && steps.replay.outputs.exit == '1' && !startsWith(github.ref_name, 'retake-heal/')
        run: |
          # Exit 1 means that some scenario has no proposal. The others are still worth reviewing.
          retake heal --pictures || [ $? -eq 1 ]
          mkdir -p "$RUNNER_TEMP/heal"
          # The pictures have an address only once the next job has committed them.
          retake review --markdown --pictures-at "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/raw/HEAL_COMMIT" \
            > "$RUNNER_TEMP/heal/review.md"
          sed 's/<br><img [^>]*>//g' "$RUNNER_TEMP/heal/review.md" >> "$GITHUB_STEP_SUMMARY"
          mkdir -p heal-proposals
          git add --all heal-proposals
          git diff --cached --binary -- heal-proposals > "$RUNNER_TEMP/heal/proposals.patch"
          if [ -s "$RUNNER_TEMP/heal/proposals.patch" ]; then echo "proposed=true" >> "$GITHUB_OUTPUT"; fi

      - uses: actions/upload-artifact@v7
        if: failure() && steps.heal.outputs.proposed == 'true'
        with:
          name: heal
          path: ${{ runner.temp }}/heal

  # A job of its own, so that the app under test never runs beside a token that can write.
  propose:
    needs: replay
    if: failure() && needs.replay.outputs.proposed == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7

      - uses: actions/download-artifact@v8
        with:
          name: heal
          path: ${{ runner.temp }}/heal

      # Branch names reach the script only as variables, so they cannot become commands.
      - name: Open or update the pull request
        env:
          GH_TOKEN: ${{ github.token }}
          BASE: ${{ github.ref_name }}
          HEAD: retake-heal/${{ github.ref_name }}
          BOT: github-actions[bot]
        run: |
          body="$RUNNER_TEMP/heal/review.md"
          if [ "$(wc -c < "$body")" -gt 60000 ]; then
            echo "The review is too long for a pull request. Read it in the summary of run $GITHUB_RUN_ID." > "$body"
          fi
          open=$(gh pr list --head="$HEAD" --base="$BASE" --json number,isCrossRepository \
            --jq 'map(select(.isCrossRepository | not))[0].number // empty')
          if [ -n "$open" ]; then
            git fetch origin "refs/heads/$HEAD"
            if [ "$(git log -1 --format=%cn FETCH_HEAD)" != "$BOT" ]; then
              echo "Someone has pushed to pull request $open, so it is left as it is."
              exit 0
            fi
          fi
          git apply --index --include='heal-proposals/*' "$RUNNER_TEMP/heal/proposals.patch"
          git -c user.name="$BOT" -c user.email="41898282+$BOT@users.noreply.github.com" \
            commit --message "Propose healed recordings"
          sed -i "s|/raw/HEAL_COMMIT/|/raw/$(git rev-parse HEAD)/|g" "$body"
          git push --force origin "HEAD:refs/heads/$HEAD"
          if [ -n "$open" ]; then
            gh pr edit "$open" --body-file "$body"
          else
            gh pr create --head="$HEAD" --base="$BASE" --title "Heal proposals for $BASE" --body-file "$body"
          fi
