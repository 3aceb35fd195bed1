# retake serves the sample page itself. To test your own app, put its address here and remove `serve`.
# `retake schema` describes all the keys.
base_url: http://127.0.0.1:PORT
serve: { folder: retake-sample }
