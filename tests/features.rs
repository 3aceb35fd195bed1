//! The project's own suite, against sites of its own on a free port. In a project whose
//! `retake.yaml` finds or starts the app, the whole of `main` is `retake::test()`.

fn main() {
    let sites = retake_sites::Sites::start();
    retake::Tests::new().base_url(sites.url()).run()
}
