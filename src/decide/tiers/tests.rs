use async_trait::async_trait;

use super::*;
use crate::decide::Answers;

/// Answers by subject, abstains on any other, and remembers what it was asked.
struct Scripted {
    name: &'static str,
    script: Vec<(&'static str, Vec<f32>)>,
    failures: Mutex<u8>,
    asked: Mutex<Vec<Inquiry>>,
}

fn scripted(name: &'static str, script: &[(&'static str, &[f32])]) -> Arc<Scripted> {
    let script = script.iter().map(|(subject, weights)| (*subject, weights.to_vec())).collect();
    Arc::new(Scripted { name, script, failures: Mutex::default(), asked: Mutex::default() })
}

impl Scripted {
    fn subjects(&self) -> Vec<Vec<String>> {
        lock(&self.asked).iter().map(|inquiry| inquiry.questions.iter().map(|q| q.subject.clone()).collect()).collect()
    }
}

#[async_trait]
impl Decider for Scripted {
    fn name(&self) -> &str {
        self.name
    }

    async fn ask(&self, inquiry: &Inquiry) -> Result<Answers, Error> {
        lock(&self.asked).push(inquiry.clone());
        tokio::task::yield_now().await;
        let mut failures = lock(&self.failures);
        if *failures > 0 {
            *failures -= 1;
            return Err(Error::Service { service: self.name.into(), cause: "down".into() });
        }
        let answer =
            |question: &Question| self.script.iter().find(|line| line.0 == question.subject).map(|line| line.1.clone());
        Ok(Answers { answers: inquiry.questions.iter().map(answer).collect(), input_tokens: 10, output_tokens: 2 })
    }
}

fn inquiry(topic: Topic, subjects: &[&str]) -> Inquiry {
    let question = |subject: &&str| Question {
        topic,
        instructions: "Is it so?".into(),
        subject: (*subject).into(),
        form: Form::YesNo,
    };
    Inquiry { step: "a step".into(), page: "a page".into(), questions: subjects.iter().map(question).collect() }
}

#[tokio::test]
async fn only_unsure_questions_reach_the_next_tier() {
    let small = scripted("small", &[("a", &[0.1, 0.9]), ("b", &[0.3, 0.7]), ("c", &[0.3, 0.7])]);
    let large = scripted("large", &[("b", &[19.0, 1.0])]);
    let deciders = Deciders::with(vec![small, large.clone()]);

    let answers = deciders.ask(&inquiry(Topic::Verdict, &["a", "b", "c", "d"])).await.unwrap();

    let summary: Vec<_> = answers.iter().map(|answer| (answer.tier.as_str(), answer.sure, answer.yes())).collect();
    assert_eq!(summary, [("small", true, 0.9), ("large", true, 0.05), ("small", false, 0.7), ("none", false, 0.5)]);
    assert_eq!(large.subjects(), [["b", "c", "d"]]);
    let meter = deciders.meter();
    assert_eq!((meter.calls, meter.input_tokens, meter.output_tokens), (2, 20, 4));
    assert_eq!(deciders.take_log().len(), 7);
    assert!(deciders.take_log().is_empty());
}

#[tokio::test]
async fn the_topic_picks_the_threshold() {
    let deciders = Deciders::with(vec![scripted("only", &[("a", &[0.22, 0.78])])]);
    for (topic, sure) in
        [(Topic::Next, true), (Topic::Destructive, true), (Topic::Verdict, false), (Topic::Verdict, false)]
    {
        assert_eq!(deciders.ask(&inquiry(topic, &["a"])).await.unwrap()[0].sure, sure, "{topic:?}");
    }
}

#[test]
fn a_tie_is_never_sure() {
    assert!(!Answer::new(vec![0.5, 0.5], "any", 0.1).sure);
    let answer = Answer::new(vec![0.25, 0.625, 0.125], "any", 0.5);
    assert_eq!((answer.best(), answer.preference(), answer.margin(), answer.sure), (1, 0.625, 0.375, true));
}

#[tokio::test]
async fn identical_questions_are_asked_once_even_at_the_same_time() {
    let decider = scripted("only", &[("a", &[0.0, 1.0]), ("b", &[1.0, 0.0])]);
    let first = Deciders::with(vec![decider.clone()]);
    let second = first.metered();
    let (forward, backward) = (inquiry(Topic::Next, &["a", "b", "a", "c"]), inquiry(Topic::Next, &["c", "b", "a"]));

    let (one, other) = tokio::join!(biased; first.ask(&forward), second.ask(&backward));

    assert_eq!(one.unwrap().iter().map(Answer::yes).collect::<Vec<_>>(), [1.0, 0.0, 1.0, 0.5]);
    assert_eq!(other.unwrap().iter().map(Answer::yes).collect::<Vec<_>>(), [0.5, 0.0, 1.0]);
    assert_eq!(decider.subjects(), [["a", "b", "c"]]);
    assert_eq!((first.meter().calls, second.meter().calls), (1, 0));

    second.ask(&Inquiry { page: "another page".into(), ..backward }).await.unwrap();
    assert_eq!(second.meter().calls, 1);
}

#[tokio::test]
async fn a_failure_is_reported_unless_a_later_tier_is_sure_and_is_not_remembered() {
    let flaky = scripted("flaky", &[("b", &[0.0, 1.0])]);
    *lock(&flaky.failures) = 2;
    let deciders = Deciders::with(vec![flaky, scripted("steady", &[("a", &[0.0, 1.0])])]);

    assert_eq!(deciders.ask(&inquiry(Topic::Next, &["a"])).await.unwrap()[0].tier, "steady");
    assert!(deciders.take_log()[0].error.as_ref().unwrap().contains("down"));
    assert!(matches!(deciders.ask(&inquiry(Topic::Next, &["b"])).await, Err(Error::Service { .. })));
    assert_eq!(deciders.ask(&inquiry(Topic::Next, &["b"])).await.unwrap()[0].tier, "flaky");
}

#[tokio::test]
async fn weights_that_do_not_fit_the_question_are_refused() {
    for weights in [&[1.0][..], &[0.0, 0.0], &[-1.0, 2.0], &[f32::NAN, 1.0], &[f32::INFINITY, 1.0]] {
        let outcome = Deciders::with(vec![scripted("odd", &[("a", weights)])]).ask(&inquiry(Topic::Next, &["a"])).await;
        assert!(matches!(outcome, Err(Error::Invalid { .. })), "{weights:?}");
    }
}

#[tokio::test]
async fn a_choice_among_nothing_is_put_to_no_one() {
    let decider = scripted("only", &[]);
    let mut empty = inquiry(Topic::Next, &["a"]);
    empty.questions[0].form = Form::Choice(Vec::new());
    assert!(!Deciders::with(vec![decider.clone()]).ask(&empty).await.unwrap()[0].sure);
    assert!(decider.subjects().is_empty());
}

#[tokio::test]
async fn secrets_reach_neither_a_decider_nor_the_log() {
    let decider = scripted("only", &[]);
    let deciders =
        Deciders { redact: Arc::new(|text| text.replace("hunter2", "$PASS")), ..Deciders::with(vec![decider.clone()]) };
    let text = || "it is hunter2".to_owned();
    let questions = [Form::Choice(vec![text()]), Form::Score(vec![text()])].map(|form| Question {
        topic: Topic::Other,
        instructions: text(),
        subject: text(),
        form,
    });

    deciders.ask(&Inquiry { step: text(), page: text(), questions: questions.into() }).await.unwrap();

    let seen = format!("{:?} {:?}", lock(&decider.asked), deciders.take_log());
    assert!(seen.contains("$PASS") && !seen.contains("hunter2"), "{seen}");
}

fn configured(settings: serde_json::Value) -> Result<Deciders, Error> {
    Deciders::new(
        &serde_json::from_value(settings).unwrap(),
        crate::decide::Surroundings { folder: ".".as_ref(), secrets: &[] },
        Arc::new(str::to_owned),
    )
}

#[tokio::test]
async fn with_the_models_off_and_no_service_nothing_answers() {
    let deciders = configured(serde_json::json!({ "embedded": { "enabled": false } })).unwrap();
    assert!(!deciders.has_services());
    assert!(matches!(deciders.similarities("a", &["b".into()]).await, Err(Error::Unavailable)));
    assert_eq!(deciders.ask(&inquiry(Topic::Verdict, &["a"])).await.unwrap()[0].tier, "none");
}

#[test]
fn a_threshold_out_of_range_is_named() {
    let error = configured(serde_json::json!({ "thresholds": { "complete": 82 } })).err().unwrap();
    assert_eq!(error.to_string(), "`deciders.thresholds.complete` in retake.yaml is 82, and must be from 0 to 1");
}
