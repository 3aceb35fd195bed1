use std::pin::pin;

use futures::poll;

use super::*;

fn site() -> (tempfile::TempDir, Arc<Config>) {
    let folder = tempfile::tempdir().unwrap();
    crate::plumbing::files::write_atomically(&folder.path().join("site/index.html"), b"welcome").unwrap();
    let config = configure(&folder, free_port(), "serve: {folder: site}");
    (folder, config)
}

async fn home(app: &App) -> Result<String, Fault> {
    app.fetch("GET", Some("/"), &IndexMap::new(), std::time::Duration::from_secs(60)).await
}

#[tokio::test]
async fn an_app_that_is_down_is_a_setup_error() {
    let folder = tempfile::tempdir().unwrap();
    let error = App::start(configure(&folder, free_port(), "")).await.err().unwrap();
    assert!(
        error.is_setup() && error.to_string().starts_with("the app does not answer: GET http://127.0.0.1:"),
        "{error}"
    );
}

#[tokio::test]
async fn a_folder_is_served_under_the_prefix_until_stopped() {
    let (_folder, config) = site();
    let mut config = Config::clone(&config);
    config.base_url.set_path("/docs/");
    let app = App::start(Arc::new(config)).await.unwrap();
    assert_eq!(home(&app).await.unwrap(), "welcome");
    app.stop().await;
    assert!(home(&app).await.is_err());
}

#[tokio::test]
async fn an_app_that_answers_already_is_used_and_left_running() {
    let project = Project::new("serve: {command: ./nowhere}").await;
    project.app.stop().await;
    assert_eq!(home(&project.app).await.unwrap(), "home");
}

#[tokio::test]
async fn the_owner_waits_for_another_runs_scenario_and_that_run_takes_over() {
    let (_folder, config) = site();
    let (owner, guest) = (App::start(config.clone()).await.unwrap(), App::start(config).await.unwrap());
    let scenario = guest.lock().await;
    let mut stop = pin!(owner.stop());
    assert!(poll!(&mut stop).is_pending());
    assert_eq!(home(&guest).await.unwrap(), "welcome");
    drop(scenario);
    stop.await;

    assert!(home(&guest).await.is_err());
    guest.hooks(When::Before, &[], &mut Memory::default()).await.unwrap();
    assert_eq!(home(&guest).await.unwrap(), "welcome");
}

#[tokio::test]
async fn runs_take_turns_only_when_they_share_a_reset() {
    for (yaml, waits) in [("reset: {post: /wipe}", true), ("", false)] {
        let project = Project::new(yaml).await;
        let other = App::start(project.app.config.clone()).await.unwrap();
        let first = project.app.lock().await;
        let mut second = pin!(other.lock());
        assert_eq!(poll!(&mut second).is_pending(), waits);
        drop(first);
        if waits {
            drop(second.await);
        }
    }
}
