# Every scenario starts here, with no cookies. `retake schema` describes all the keys.
base_url: URL

# Start the app for the run, and stop it afterwards.
# serve: { command: npm run dev }

# Put the app's data back before each scenario.
# reset: { post: /test/reset }

# Environment variables that steps may type, as "$ADMIN_PASSWORD". Their values are never saved.
# secrets: [ADMIN_PASSWORD]
