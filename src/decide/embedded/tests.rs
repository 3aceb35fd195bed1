//! These run the real model, and download it the first time.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use crate::decide::{Answer, Deciders, Form, Inquiry, Question, Topic};

fn configured(embedded: serde_json::Value) -> Deciders {
    Deciders::new(
        &serde_json::from_value(json!({ "embedded": embedded })).unwrap(),
        crate::decide::Surroundings { folder: ".".as_ref(), secrets: &[] },
        Arc::new(str::to_owned),
    )
    .unwrap()
}

fn texts(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).to_owned()).collect()
}

async fn ask(deciders: &Deciders, topic: Topic, subject: &str, form: Form, page: &str) -> Answer {
    let questions = vec![Question { topic, instructions: String::new(), subject: subject.into(), form }];
    deciders.ask(&Inquiry { step: String::new(), page: page.into(), questions }).await.unwrap().remove(0)
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32]) {
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3), "{found:?} is not {expected:?}");
}

// The expected numbers in this file are what Python's `transformers` gives.

#[tokio::test]
async fn similarities_match_the_reference_and_are_remembered() {
    let deciders = configured(json!({}));
    let (query, others) =
        ("The weather is lovely today.", texts(&["It's so sunny outside!", "He drove to the stadium."]));
    assert_close(&deciders.similarities(query, &others).await.unwrap(), &[0.6660, 0.1046]);
    assert!(deciders.meter().calls == 1 && deciders.meter().load_time > Duration::ZERO);

    let again = deciders.metered();
    assert_close(&again.similarities(query, &others[1..]).await.unwrap(), &[0.1046]);
    assert_eq!(again.meter(), Default::default());

    let odd = [String::new(), "é 🙂 [SEP] ".repeat(100_000)];
    assert!(deciders.similarities("", &odd).await.unwrap().iter().all(|cosine| cosine.is_finite()));
}

#[tokio::test]
async fn choices_go_by_meaning_and_unrelated_ones_get_no_answer() {
    let deciders = configured(json!({}));
    let options = || Form::Choice(texts(&["Help", "Upload picture", "Billing history"]));
    let answer = ask(&deciders, Topic::Next, "add a photo", options(), "").await;
    assert_eq!((answer.best(), answer.sure, answer.tier.as_str()), (1, true, "embedded"));
    assert_eq!(ask(&deciders, Topic::Next, "feed the giraffe", options(), "").await.tier, "none");

    assert!(ask(&deciders, Topic::Destructive, "button \"Erase project\"", Form::YesNo, "").await.yes() > 0.75);
    assert!(ask(&deciders, Topic::Destructive, "button \"Save changes\"", Form::YesNo, "").await.yes() < 0.25);
}

#[tokio::test]
async fn a_claim_is_never_judged() {
    let page = "Please confirm your booking";
    let answer = ask(&configured(json!({})), Topic::Verdict, "the booking is confirmed", Form::YesNo, page).await;
    assert!(!answer.sure);
}

#[tokio::test]
async fn a_local_folder_that_is_incomplete_or_damaged_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("acme").join("tiny");
    let failure = async || {
        let deciders = configured(json!({ "folder": folder.path(), "similarity": "acme/tiny" }));
        deciders.similarities("a", &texts(&["b"])).await.unwrap_err().to_string()
    };
    assert!(failure().await.contains("tiny: config.json is missing"));

    std::fs::create_dir_all(&model).unwrap();
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        std::fs::write(model.join(file), r#"{"model_type": "gpt2"}"#).unwrap();
    }
    assert!(failure().await.contains("config.json: unknown variant `gpt2`"));
}
