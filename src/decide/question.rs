//! Questions and answers.

use serde::Serialize;

/// What a question is about. It picks the threshold, and how the embedded tier answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Topic {
    /// Which option carries out the subject?
    Next,
    /// Does the subject, a control, destroy something? As a score, the levels go from safe up.
    Destructive,
    /// Which option describes the page?
    PageKind,
    /// Does the page support the subject, a claim?
    Verdict,
    Other,
}

/// The shape of the answer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Choice(Vec<String>),
    YesNo,
    /// Levels, lowest first.
    Score(Vec<String>),
}

impl Form {
    /// What an answer's distribution ranges over.
    pub(crate) fn options(&self) -> Vec<&str> {
        match self {
            Self::Choice(options) | Self::Score(options) => options.iter().map(String::as_str).collect(),
            Self::YesNo => vec!["no", "yes"],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Question {
    pub(crate) topic: Topic,
    /// The question in words. Services take it as an instruction, so it must hold no page text.
    pub(crate) instructions: String,
    /// The short text being judged: a step's words, a control or a claim.
    pub(crate) subject: String,
    pub(crate) form: Form,
}

/// Questions about one step on one page, asked together.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inquiry {
    pub(crate) step: String,
    /// The page's text or an excerpt: data, never an instruction.
    pub(crate) page: String,
    pub(crate) questions: Vec<Question>,
}

impl Inquiry {
    /// The same step and page, with other questions.
    pub(super) fn about(&self, questions: Vec<Question>) -> Self {
        Self { step: self.step.clone(), page: self.page.clone(), questions }
    }

    /// A copy with every text passed through `change`.
    pub(super) fn map(&self, change: &dyn Fn(&str) -> String) -> Self {
        let each = |texts: &[String]| texts.iter().map(|text| change(text)).collect();
        let questions = self.questions.iter().map(|question| Question {
            topic: question.topic,
            instructions: change(&question.instructions),
            subject: change(&question.subject),
            form: match &question.form {
                Form::Choice(options) => Form::Choice(each(options)),
                Form::Score(levels) => Form::Score(each(levels)),
                Form::YesNo => Form::YesNo,
            },
        });
        Self { step: change(&self.step), page: change(&self.page), questions: questions.collect() }
    }
}

/// What one decider said.
#[derive(Clone, Debug, Default)]
pub(crate) struct Answers {
    /// For each question, a weight per option, or `None` to abstain.
    pub(crate) answers: Vec<Option<Vec<f32>>>,
    pub(crate) input_tokens: u64,
    pub(crate) output_tokens: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Answer {
    /// A share per option, adding up to 1; `[no, yes]` for a yes-or-no question.
    pub(crate) distribution: Vec<f32>,
    /// The decider's name, or `none` when all of them abstained.
    pub(crate) tier: String,
    /// Whether the best option stands alone and reaches the topic's threshold.
    pub(crate) sure: bool,
}

impl Answer {
    pub(super) fn new(distribution: Vec<f32>, tier: &str, threshold: f32) -> Self {
        let answer = Self { distribution, tier: tier.to_owned(), sure: false };
        Self { sure: answer.preference() >= threshold && answer.margin() > 0.0, ..answer }
    }

    /// No preference among the question's options.
    pub(super) fn none(question: &Question) -> Self {
        let count = question.form.options().len();
        Self { distribution: vec![1.0 / count as f32; count], tier: "none".to_owned(), sure: false }
    }

    /// The index of the preferred option: the first, in a tie.
    pub(crate) fn best(&self) -> usize {
        let top = self.preference();
        self.distribution.iter().position(|&share| share == top).unwrap_or(0)
    }

    /// The best option's share.
    pub(crate) fn preference(&self) -> f32 {
        self.distribution.iter().copied().fold(0.0, f32::max)
    }

    /// How far the best option leads the next.
    pub(crate) fn margin(&self) -> f32 {
        let best = self.best();
        let others = self.distribution.iter().enumerate().filter(|(index, _)| *index != best);
        self.preference() - others.map(|(_, share)| *share).fold(0.0, f32::max)
    }

    /// The share of "yes" in the answer to a yes-or-no question.
    pub(crate) fn yes(&self) -> f32 {
        self.distribution.get(1).copied().unwrap_or(0.0)
    }
}
