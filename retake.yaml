base_url: http://127.0.0.1:4173
reset: { post: /reset }
state: { get: /state }
serve: { command: cargo run -q -p retake-sites --example serve -- 4173 }
