//! Puts the agent's question on the view model, and waits for a page to answer it.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU64, Ordering},
};

use async_trait::async_trait;
use serde_json::json;
use tokio::sync::oneshot;

use super::{ServerState, commands::Refusal, locked};
use crate::agent::{Answer, Asker, Query};

#[derive(Default)]
pub(super) struct Questions {
    asked: AtomicU64,
    open: Mutex<Option<Open>>,
}

struct Open {
    id: u64,
    options: usize,
    reply: oneshot::Sender<Answer>,
}

impl Questions {
    /// The id keeps a late or doubled click from answering the next question.
    pub fn answer(&self, id: u64, reply: Answer) -> Result<(), Refusal> {
        let fits = |open: &mut Open| open.id == id && !matches!(&reply, &Answer::Option(at) if at >= open.options);
        let open = locked(&self.open).take_if(fits).ok_or(Refusal::NoQuestion)?;
        open.reply.send(reply).map_err(|_| Refusal::NoQuestion)
    }

    fn open(&self, options: usize) -> (u64, oneshot::Receiver<Answer>) {
        let (id, (reply, answer)) = (self.asked.fetch_add(1, Ordering::Relaxed), oneshot::channel());
        *locked(&self.open) = Some(Open { id, options, reply });
        (id, answer)
    }
}

pub(super) struct Person(pub Arc<ServerState>);

#[async_trait(?Send)]
impl Asker for Person {
    async fn ask(&self, query: &Query) -> Answer {
        let (id, answer) = self.0.questions.open(query.options.len());
        let mut question = json!(query);
        question["id"] = json!(id);
        self.0.board.set("question", question);
        let reply = answer.await.unwrap_or(Answer::Pass);
        self.0.board.clear("question");
        reply
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_option_of_the_open_question_answers_it() {
        let questions = Questions::default();
        let (old, _) = questions.open(2);
        let (id, mut answer) = questions.open(2);
        assert!(questions.answer(old, Answer::Option(0)).is_err());
        assert!(questions.answer(id, Answer::Option(2)).is_err());
        questions.answer(id, Answer::Option(1)).unwrap();
        assert!(questions.answer(id, Answer::Pass).is_err());
        assert_eq!(answer.try_recv(), Ok(Answer::Option(1)));
    }
}
