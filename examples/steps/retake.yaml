base_url: http://127.0.0.1:4180
serve: { folder: site }

steps:
  'I work out the total of these, with {tax}% tax:':
    command: node total.mjs
