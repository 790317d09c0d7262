/* From the text of events to their records. */
#include <inttypes.h>

#include "metering/ingest/event_file.h"
#include "metering/ingest/token_forms.h"
#include "support.h"

/* The cases write ' for ". */
static bool read_text(Events *events, const char *text, const GArray *feeds, GError **error)
{
    g_autoptr(GArray) no_feeds = g_array_new(false, false, sizeof(MeterFeed));
    g_autoptr(GBytes) content =
        g_bytes_new_take(g_strdelimit(g_strdup(text), "'", '"'), strlen(text));
    *events = (Events){feeds ? feeds : no_feeds, at("2026-03-05T09:00:00Z")};
    return event_file_read(events, &(InputFile){"events", content}, error);
}

/* "FORM INPUT OUTPUT CACHE_READ CACHE_WRITE", and then whatever else is not 0. */
static char *describe_counts(const RequestRecord *request)
{
    GString *text = g_string_new(token_form_name((TokenDialect)request->dialect));
    for (int kind = 0; kind < TOKEN_KINDS; kind++)
        g_string_append_printf(text, " %" PRId64, request->tokens[kind]);
    for (int part = 0; part < TOKEN_PARTS; part++)
        if (request->parts[part])
            g_string_append_printf(text, ", %s %" PRId64, token_part_meters[part].name,
                                   request->parts[part]);
    if (request->stated_total == UNKNOWN)
        g_string_append(text, ", invalid");
    else if (request->stated_total)
        g_string_append_printf(text, ", not %" PRId64, request->stated_total);
    if (*request->network)
        g_string_append(text, ", from a network");
    return g_string_free(text, false);
}

static void assert_text(const char *text, const char *expected)
{
    g_auto(Events) events;
    g_autoptr(GError) error = NULL;
    g_autofree char *result =
        read_text(&events, text, NULL, &error)
            ? describe_counts(&g_array_index(events.events, Event, 0).record.request)
            : g_strdup(error->message);
    assert_case(text_excerpt(text + MIN(strlen(text), 65)).text, result, expected);
}

#define HEAD "{'specversion':'1.0','id':'a','source':'s','type':'t','subject':'acme',"

static void assert_data(const char *data, const char *expected)
{
    g_autofree char *text = g_strconcat(HEAD "'data':{", data, "}}", NULL);
    assert_text(text, expected);
}

#define CHAT "'prompt_tokens':100,'completion_tokens':20,"
#define NATIVE "'input_tokens':100,'output_tokens':20,"

TEST(each_providers_form_gives_counts_that_do_not_overlap)
{
    static const char *const cases[][2] = {
        /* OpenAI: Chat, Responses, Realtime and Codex. */
        {CHAT "'total_tokens':120,'prompt_tokens_details':{'cached_tokens':60,'audio_tokens':30},"
              "'completion_tokens_details':{'reasoning_tokens':8,'audio_tokens':5}",
         "chat 40 20 60 0, reasoning_tokens 8, audio_input_tokens 30, audio_output_tokens 5"},
        {NATIVE "'input_tokens_details':{'cached_tokens':60,'cache_write_tokens':10},"
                "'output_tokens_details':{'reasoning_tokens':8},'total_tokens':120",
         "responses 30 20 60 10, reasoning_tokens 8"},
        {NATIVE "'input_token_details':{'cached_tokens':60,'audio_tokens':70,"
                "'cached_tokens_details':{'audio_tokens':45}},"
                "'output_token_details':{'audio_tokens':15}",
         "responses 40 20 60 0, audio_input_tokens 25, audio_output_tokens 15"},
        {NATIVE "'cached_input_tokens':60,'reasoning_output_tokens':8,'total_tokens':120",
         "responses 40 20 60 0, reasoning_tokens 8"},
        /* Anthropic. */
        {NATIVE "'cache_read_input_tokens':600,'cache_creation_input_tokens':70,"
                "'cache_creation':{'ephemeral_5m_input_tokens':30,'ephemeral_1h_input_tokens':40},"
                "'output_tokens_details':{'thinking_tokens':8}",
         "anthropic 100 20 600 70, reasoning_tokens 8, cache_write_1h_tokens 40"},
        {NATIVE "'cache_read_input_tokens':5,'iterations':["
                "{'input_tokens':900,'output_tokens':30,'cache_read_input_tokens':2},"
                "{" NATIVE "'cache_read_input_tokens':5}]",
         "anthropic 1000 50 7 0"},
        {NATIVE "'iterations':[{'input_tokens':900,'output_tokens':30},{" NATIVE
                "'type':'message'}]",
         "responses 1000 50 0 0"},
        /* DeepSeek, Moonshot, DashScope and Grok. */
        {CHAT "'prompt_cache_hit_tokens':90,'prompt_cache_miss_tokens':10", "chat 10 20 90 0"},
        {CHAT "'cached_tokens':90,'total_tokens':120", "chat 10 20 90 0"},
        {NATIVE "'prompt_tokens_details':{'cached_tokens':60,'cache_creation_input_tokens':30}",
         "responses 10 20 60 30"},
        {CHAT "'total_tokens':128,'completion_tokens_details':{'reasoning_tokens':8}",
         "chat 100 28 0 0, reasoning_tokens 8"},
        {CHAT "'reasoning_tokens':80,'cached_prompt_text_tokens':60",
         "chat 40 100 60 0, reasoning_tokens 80"},
        /* Gemini. */
        {"'promptTokenCount':100,'candidatesTokenCount':20,'cachedContentTokenCount':60,"
         "'thoughtsTokenCount':8,'toolUsePromptTokenCount':3,'totalTokenCount':131,"
         "'promptTokensDetails':[{'modality':'TEXT','tokenCount':50},"
         "{'modality':'AUDIO','tokenCount':50}],"
         "'cacheTokensDetails':[{'modality':'AUDIO','tokenCount':35}]",
         "gemini 43 28 60 0, reasoning_tokens 8, audio_input_tokens 15"},
        {"'prompt_token_count':100,'candidates_token_count':20,'thoughts_token_count':8,"
         "'total_token_count':120,'cached_content_token_count':null",
         "gemini 100 20 0 0, reasoning_tokens 8"},
        {"'total_input_tokens':100,'total_output_tokens':20,'total_thought_tokens':8,"
         "'total_cached_tokens':60,'total_tokens':128",
         "gemini 40 28 60 0, reasoning_tokens 8"},
        /* Bedrock, Ollama and a reranker. */
        {"'inputTokens':100,'outputTokens':20,'cacheReadInputTokens':600,'totalTokens':790,"
         "'cacheWriteInputTokens':70,'cacheDetails':[{'ttl':'1h','inputTokens':40},"
         "{'ttl':'5m','inputTokens':30}]",
         "bedrock 100 20 600 70, cache_write_1h_tokens 40"},
        {"'prompt_eval_count':100,'eval_count':20,'eval_duration':9", "ollama 100 20 0 0"},
        {"'total_tokens':100", "total 100 0 0 0"},
        /* LangChain, Vercel's AI SDK, and gateways that write several forms at once. */
        {NATIVE "'input_token_details':{'cache_read':60,'cache_creation':10},"
                "'output_token_details':{'reasoning':8}",
         "responses 30 20 60 10, reasoning_tokens 8"},
        {"'inputTokens':100,'outputTokens':20,'inputTokenDetails':{'cacheReadTokens':60}",
         "responses 40 20 60 0"},
        {"'promptTokens':100,'completionTokens':20,'totalTokens':120", "chat 100 20 0 0"},
        {"'inputTokens':100,'outputTokens':20,'totalTokens':120", "bedrock 100 20 0 0"},
        {"'inputTokens':100,'outputTokens':20,'cachedInputTokens':60", "responses 40 20 60 0"},
        {"'billed_units':{" NATIVE "'search_units':0},'tokens':{'input_tokens':170}",
         "disjoint 100 20 0 0"},
        {"'meta':{'billedUnits':{'inputTokens':100}}", "disjoint 100 0 0 0"},
        {"'prompt_tokens':100,'max_tokens':9,'time_to_first_token':2", "chat 100 0 0 0"},
        {"'prompt_tokens':0,'completion_tokens':0," NATIVE "'total_tokens':120",
         "responses 100 20 0 0"},
        {"'prompt_tokens':0,'completion_tokens':20,'input_tokens':0,'cache_read_input_tokens':60",
         "anthropic 0 20 60 0"},
        {CHAT "'input_tokens':0,'output_tokens':0", "chat 100 20 0 0"},
        {NATIVE "'cache_read_input_tokens':0,'input_tokens_details':{'cached_tokens':60}",
         "responses 40 20 60 0"},
        {CHAT "'usage':{'prompt_tokens':0,'completion_tokens':0}", "chat 100 20 0 0"},
        {NATIVE "'cache_creation_input_tokens':0,'cache_read_tokens':60", "disjoint 100 20 60 0"},
        {CHAT "'cache_read_input_tokens':60,'total_tokens':120", "chat 40 20 60 0"},
        {CHAT "'cache_read_input_tokens':60,'total_tokens':180", "chat 100 20 60 0"},
        {NATIVE "'cache_read_input_tokens':60,'total_tokens':120", "anthropic 100 20 60 0"},
        {CHAT "'total_tokens':0", "chat 100 20 0 0"},
    };
    FOR_EACH(each, cases) {
        g_autofree char *nested = g_strconcat("'usage':{", (*each)[0], "}", NULL);
        assert_data(nested, (*each)[1]);
        assert_data((*each)[0], (*each)[1]);
    }
    assert_data("'usageMetadata':{'promptTokenCount':7}", "gemini 7 0 0 0");
    assert_data("'tokens':7,'type':'reasoning'", "typed 0 7 0 0, reasoning_tokens 7");
}

TEST(counts_that_cannot_be_right_are_marked_or_refused)
{
    static const char *const cases[][2] = {
        {CHAT "'total_tokens':150", "chat 100 20 0 0, not 150"},
        {CHAT "'total_tokens':110", "chat 100 20 0 0, not 110"},
        {"'prompt_tokens':0,'completion_tokens':0,'total_tokens':9", "chat 0 0 0 0, not 9"},
        {CHAT "'total_tokens':'many'", "chat 100 20 0 0, invalid"},
        {CHAT "'cached_tokens':101", "chat 100 20 0 0, invalid"},
        {CHAT "'completion_tokens_details':{'audio_tokens':21}", "chat 100 20 0 0, invalid"},
        {"'promptTokenCount':-1", "unknown 0 0 0 0, invalid"},
        {"'promptTokenCount':1e12,'toolUsePromptTokenCount':1", "unknown 0 0 0 0, invalid"},
        {"'total_tokens':9,'generated_tokens':4", "unknown 0 0 0 0, invalid"},
        {"'usage':{'promt_tokens':100,'completion_tokens':20}", "chat 0 20 0 0, invalid"},
        {"'prompt_tokens':100,'completon_tokens':20", "chat 100 0 0 0, invalid"},
        {"'usage':{'promptTokens':100,'completion_tokens':20}", "chat 100 0 0 0, invalid"},
        {"'usage':{" CHAT "'cache_hit_tokens':60}", "chat 100 20 0 0, invalid"},
        {"'usage':{'counts':{'in':100}}", "unknown 0 0 0 0, invalid"},
        {"'reply':{'usage':{'prompt_tokens':100}}", "unknown 0 0 0 0, invalid"},
        {"'meta':{'billed_units':{'search_units':1}}", "unknown 0 0 0 0, invalid"},
        {"'billed_units':{'input_tokens':2,'images':1}", "disjoint 2 0 0 0, invalid"},
        {"'usage':{},'status':500,'max_tokens':9", "unknown 0 0 0 0"},
        {"'prompt_tokens':-1", "*data.prompt_tokens: \"-1\" *"},
        {CHAT "'prompt_tokens_details':{'cached_tokens':101}", "*less than the 101 cached*"},
    };
    FOR_EACH(each, cases)
        assert_data((*each)[0], (*each)[1]);
}

TEST(only_the_members_that_are_read_must_be_sound)
{
    static const char *const cases[][2] = {
        {CHAT "'prompt':'a\\u0000b \\ud83d \\ude00 \\\\u0000','\\u0000':1", "chat 100 20 0 0"},
        {CHAT "'seed':123456789012345678901234567890,'odds':-1e999", "chat 100 20 0 0"},
        {CHAT "'model':'a\\u0000b'", "*data.model: *control character"},
        {CHAT "'model':'\\ud83d'", "*data.model: *control character"},
        {"'prompt_tokens':99999999999999999999", "*prompt_tokens: \"99999999999999999999\" *"},
        {"'prompt':'\\u0000','prompt_tokens':1,'prompt_tokens':2", "*not JSON: duplicate*"},
        {CHAT "'client_address':'203.0.113.7:5110, 10.0.0.1'", "chat 100 20 0 0, from a network"},
        {CHAT "'client_address':'my prompt'", "chat 100 20 0 0"},
    };
    FOR_EACH(each, cases)
        assert_data((*each)[0], (*each)[1]);

    g_auto(Events) events;
    assert_succeeds(read_text, &events, HEAD "'data':{'x':'\\u0000','model':'\\ud83d\\ude00'}}",
                    NULL);
    assert_string_equal(g_array_index(events.events, Event, 0).record.sku, "😀");
}

TEST(the_envelope_is_checked)
{
    assert_text(HEAD "'data_base64':'eyJwcm9tcHRfdG9rZW5zIjo1fQ=='}", "chat 5 0 0 0");
    assert_text(HEAD "'data_base64':5}", "*data_base64 is not text in Base64");
    assert_text(HEAD "'data_base64':'{}'}", "*data_base64 is not text in Base64");
    assert_text("{'specversion':'9','id':'a','source':'s'}", "*specversion: \"9\" is not*");
}

TEST(tokens_that_an_operators_meter_counts_are_not_counted_again)
{
    static const struct {
        const char *field;
        guint records;
    } cases[] = {{"usageMetadata.promptTokenCount", 1}, {"images", 2}};
    FOR_EACH(each, cases) {
        g_autoptr(GArray) feeds = g_array_new(false, false, sizeof(MeterFeed));
        MeterFeed feed = {meter_define("own", "things", 1, NULL), "t", each->field, ""};
        g_array_append_val(feeds, feed);
        g_auto(Events) events;
        assert_succeeds(read_text, &events,
                        HEAD "'data':{'images':1,'usageMetadata':{'promptTokenCount':7}}}", feeds);
        assert_int_equal(events.events->len, each->records);
    }
}

#define CALL                                                                                       \
    "{'id':'chat-1','call_type':'acompletion','startTime':1772697600.25,'endTime':1772697601.5,"

TEST(a_record_of_litellm_is_read_whatever_its_prompt_holds)
{
    g_autofree char *long_text = g_strnfill(2 << 20, 'x');
    const char *const prompts[] = {"'hi'", "{'id':NaN,'id':'\\'}]','metadata':{}}", long_text};
    FOR_EACH(prompt, prompts) {
        const char *quote = *prompt == long_text ? "'" : "";
        g_autofree char *text = g_strconcat(
            "[" CALL "'status':'failure','prompt_tokens':9,'completion_tokens':0}," CALL
            "'messages':",
            quote, *prompt, quote,
            ",'model':'upstream','model_group':'llama','end_user':'rival',"
            "'requester_ip_address':'203.0.113.7','metadata':{'tags':",
            quote, *prompt, quote,
            ",'user_api_key_hash':'k1','user_api_key_team_id':'acme','user_api_key_user_id':'ann',"
            "'usage_object':{" CHAT "'prompt_tokens_details':{'cached_tokens':90}}}}]",
            NULL);
        g_auto(Events) events;
        assert_succeeds(read_text, &events, text, NULL);
        assert_int_equal(events.events->len, 1);
        const RequestRecord *request = &g_array_index(events.events, Event, 0).record.request;
        g_autofree char *counts = describe_counts(request);
        g_autofree char *all = g_strjoin(" ", request->source, request->session, request->owner,
                                         request->sku, request->api_key, counts, NULL);
        assert_string_equal(all, "litellm chat-1@1772697600250000 acme llama k1 chat 10 20 90 0, "
                                 "from a network");
        assert_int_equal(request->span.from_ms, at("2026-03-05T08:00:01.500Z"));
    }
    assert_text(CALL CHAT "'metadata':{'usage_object':{'prompt_tokens':0}}}", "chat 100 20 0 0");
    assert_text("[null," CALL "'prompt_tokens':NaN}," CALL "'prompt_tokens':'3'}]", "chat 3 0 0 0");
    assert_text(CALL CHAT "'status':'failure'}", "chat 100 20 0 0");
    assert_text(CALL "'prompt_tokens':0,'total_tokens':7}", "total 7 0 0 0");
    assert_text(CALL "'prompt_tokens':0,'total_tokens':0}", "unknown 0 0 0 0");
    assert_text("[" CALL "'prompt_tokens':5,'completion_tokens':-1}," CALL "'prompt_tokens':3}]",
                "chat 3 0 0 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_providers_form_gives_counts_that_do_not_overlap),
        cmocka_unit_test(counts_that_cannot_be_right_are_marked_or_refused),
        cmocka_unit_test(only_the_members_that_are_read_must_be_sound),
        cmocka_unit_test(the_envelope_is_checked),
        cmocka_unit_test(tokens_that_an_operators_meter_counts_are_not_counted_again),
        cmocka_unit_test(a_record_of_litellm_is_read_whatever_its_prompt_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
