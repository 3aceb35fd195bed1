use axum::body::Body;
use axum::response::IntoResponse;
use futures::{StreamExt, stream};

use super::*;
use crate::decide::mock::Mock;
use crate::project::config::deciders::SIMILARITY;

fn hub(mock: &Mock, home: &Path, more: &[(&str, &str)]) -> Hub {
    let usual = [("HF_ENDPOINT", mock.url.as_str()), ("HF_HOME", home.to_str().unwrap())];
    let hub = Hub::from_env(|name| usual.iter().chain(more).find(|pair| pair.0 == name).map(|pair| pair.1.to_owned()));
    Hub { pause: Duration::ZERO, ..hub }
}

fn name(text: &str) -> ModelName {
    ModelName::parse("similarity", text).unwrap()
}

/// Serves each file's path as its content.
async fn echo() -> Mock {
    Mock::start(|_, request| request.path.clone().into_response()).await
}

#[tokio::test]
async fn two_downloads_at_once_fetch_each_file_once_and_then_work_offline() {
    let (mock, home, model) = (echo().await, tempfile::tempdir().unwrap(), name("acme/tiny@v2"));
    let online = hub(&mock, home.path(), &[("HF_TOKEN", "hf_made_up\n")]);

    let (first, second) = tokio::try_join!(online.fetch(&model), online.fetch(&model)).unwrap();

    assert_eq!(first, second);
    assert_eq!(std::fs::read_to_string(first.join("config.json")).unwrap(), "/acme/tiny/resolve/v2/config.json");
    assert_eq!(hub(&mock, home.path(), &[("HF_HUB_OFFLINE", "1")]).fetch(&model).await.unwrap(), first);
    assert_eq!(mock.requests().len(), FILES.len());
    assert_eq!(mock.requests()[0].headers["authorization"], "Bearer hf_made_up");
}

#[tokio::test]
async fn offline_nothing_is_requested() {
    let (mock, home) = (echo().await, tempfile::tempdir().unwrap());
    let error = hub(&mock, home.path(), &[("HF_HUB_OFFLINE", "True")]).fetch(&name("acme/tiny")).await.unwrap_err();
    assert!(error.to_string().contains("HF_HUB_OFFLINE is set"), "{error}");
    assert!(mock.requests().is_empty());
}

#[tokio::test]
async fn a_file_that_differs_from_its_pin_is_not_kept() {
    let (mock, home) = (echo().await, tempfile::tempdir().unwrap());
    let error = hub(&mock, home.path(), &[]).fetch(&name(SIMILARITY)).await.unwrap_err();
    assert!(error.to_string().contains("its SHA-256 is"), "{error}");
    let files = walkdir::WalkDir::new(home.path()).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    assert_eq!(files.map(|entry| entry.file_name().to_owned()).collect::<Vec<_>>(), [".lock"]);
}

#[tokio::test]
async fn a_failed_download_goes_on_from_the_file_that_failed() {
    let mock =
        Mock::start(|before, _| if before == 1 { StatusCode::FORBIDDEN } else { StatusCode::OK }.into_response()).await;
    let (home, model) = (tempfile::tempdir().unwrap(), name("acme/tiny"));
    let hub = hub(&mock, home.path(), &[]);

    let error = hub.fetch(&model).await.unwrap_err().to_string();
    assert!(error.contains("/acme/tiny/resolve/main/tokenizer.json") && error.contains("403"), "{error}");
    hub.fetch(&model).await.unwrap();
    assert_eq!(mock.requests().len(), FILES.len() + 1);
}

#[tokio::test]
async fn a_download_that_breaks_off_is_resumed_and_a_dead_server_is_given_up() {
    let mock = Mock::start(|before, _| match before {
        0 => {
            let start = stream::once(async { Ok("first ") });
            let broken = stream::once(async {
                tokio::time::sleep(Duration::from_millis(200)).await;
                Err(std::io::Error::other("broken"))
            });
            Body::from_stream(start.chain(broken)).into_response()
        }
        2 => (StatusCode::PARTIAL_CONTENT, "second").into_response(),
        _ => StatusCode::BAD_GATEWAY.into_response(),
    })
    .await;
    let home = tempfile::tempdir().unwrap();
    let error = hub(&mock, home.path(), &[]).fetch(&name("acme/tiny")).await.unwrap_err().to_string();
    assert!(error.contains("tokenizer.json") && error.contains("502"), "{error}");
    let saved = home.path().join("retake/models/acme/tiny/main/config.json");
    assert_eq!(std::fs::read_to_string(saved).unwrap(), "first second");
    assert_eq!(mock.requests()[2].headers["range"], "bytes=6-");
    assert_eq!(mock.requests().len(), 3 + TRIES as usize);
}

#[tokio::test]
async fn a_pinned_commit_is_asked_for_before_main() {
    let (mock, home) = (Mock::start(|_, _| StatusCode::NOT_FOUND.into_response()).await, tempfile::tempdir().unwrap());
    hub(&mock, home.path(), &[]).fetch(&name(PINS[0].0)).await.unwrap_err();
    let paths: Vec<_> = mock.requests().into_iter().map(|request| request.path).collect();
    assert_eq!(paths, [PINS[0].1, "main"].map(|revision| format!("/{}/resolve/{revision}/config.json", PINS[0].0)));
}

#[test]
fn names_that_are_no_model_are_refused() {
    for text in
        ["", "tiny", "../tiny", "acme/..", "/acme/tiny", "acme/tiny/more", "acme/tiny@", "acme/tiny@../x", "a/b?c"]
    {
        assert!(matches!(ModelName::parse("similarity", text), Err(Error::Setting { .. })), "{text}");
    }
}
