//! The Responses API, through the official client.

use super::*;

#[tokio::test]
async fn a_response_goes_on_from_the_one_that_it_names_and_a_second_one_branches() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let code = "create = lambda text, **more: client.responses.create(model='a', input=text, **more)\n\
                first = create('first-words', instructions='Be a pirate.')\n\
                second = create([{'role': 'user', 'content': [{'type': 'input_text', 'text': 'second-words'}]}], \
                previous_response_id=first.id)\n\
                openai.types.responses.Response.model_validate(second.to_dict())\n\
                [first.id, second.output_text, second.status, second.usage.total_tokens > 0]";
    let seen = client(&stoa, "/p/a/v1", TOKEN, code).await;
    let first = &seen[0];
    assert_eq!(
        seen,
        json!([first, "You said: second-words", "completed", true])
    );
    assert!(a.turns()[0].body.to_string().contains("Be a pirate."));
    assert!(a.last_context().contains("first-words") && a.listed().await.len() == 1);

    stoa.restart();
    let go_on = format!(
        "try: reply = client.responses.create(model='a', input='other-way', previous_response_id={first}).output_text\n\
         except openai.NotFoundError as error: print(json.dumps(error.code)); sys.exit()\n\
         [reply, client.responses.retrieve({first}).output_text]"
    );
    let seen = client(&stoa, "/p/a/v1", TOKEN, &go_on).await;

    assert_eq!(
        seen,
        json!(["You said: other-way", "You said: first-words"])
    );
    assert!(a.last_context().contains("first-words") && !a.last_context().contains("second-words"));
    assert_eq!(a.listed().await.len(), 2);
    let elsewhere = client(&stoa, "/p/b/v1", TOKEN, &go_on).await;
    assert_eq!(elsewhere, "previous_response_not_found");
}

#[tokio::test]
async fn a_streamed_response_has_openais_events_in_order_and_says_how_it_ended() {
    let stoa = Stoa::start().await;
    let prompt = json!(format!("[[say Before]]{}[[say After it]]", run("true")));
    let code = format!(
        "import itertools, pydantic\n\
         with client.responses.stream(model='any', input={prompt}) as stream: \
         deltas = [e.delta for e in stream if e.type.endswith('.delta')]; final = stream.get_final_response()\n\
         events = lambda text: list(client.responses.create(model='any', input=text, stream=True))\n\
         plain, failed, cut = events('hi'), events('[[fail 402 No credit]]')[-1], events('[[cut]]')[-1]\n\
         strict = pydantic.TypeAdapter(openai.types.responses.ResponseStreamEvent)\n\
         [strict.validate_python(e.to_dict()) for e in [*plain, failed, cut]]\n\
         assert [e.sequence_number for e in plain] == list(range(len(plain)))\n\
         [''.join(deltas), final.output_text, [name[9:] for name, _ in itertools.groupby(e.type for e in plain)], \
         failed.type, 'No credit' in failed.response.error.message, cut.type, cut.response.incomplete_details.reason]"
    );

    let seen = client(&stoa, "/v1", TOKEN, &code).await;

    let names = "created in_progress output_item.added content_part.added output_text.delta \
        output_text.done content_part.done output_item.done completed";
    let all = "Before\n\nAfter it";
    let names: Vec<_> = names.split(' ').collect();
    assert_eq!(
        seen,
        json!([
            all,
            all,
            names,
            "response.failed",
            true,
            "response.incomplete",
            "max_output_tokens"
        ])
    );
}
