"""Search quality through `handoff import` and `handoff search`.

python -m benchmarks.retrieval --commits commit_to_session.json --locomo locomo10.json
"""

import argparse
import json
import re
from datetime import datetime
from pathlib import Path
from statistics import mean

from benchmarks.scratch import scratch_world
from handoff_tui.recall.embeddings import DEFAULT_MODEL
from tests.support.transcripts import Transcript


def searched(transcripts, queries, limit, model):
    """Each query's hits, in a new project that holds only these transcripts."""
    with scratch_world() as world:
        world.configure(embedding_model=model)
        folder = world.root.parent / "transcripts"
        for transcript in transcripts:
            transcript.save(folder)
        assert world.json("import", folder)["by_meaning"], "the embedding model is missing"
        lines = "".join(" ".join(query.split()) + "\n" for query in queries)
        answers = world.run("search", "-", "--json", "--limit", limit, stdin=lines).stdout
        return [json.loads(line) for line in answers.splitlines()]


def coding_sessions(data):
    for session, content in data["sessions"].items():
        transcript = Transcript(session=session)
        for prompt in content["prompts"]:
            transcript.prompt(prompt)
        for path in content["files"]:
            transcript.write(path)
        yield transcript


def commit_to_session(data, model):
    """Is a session behind the commit among the first ten sessions found for its subject?"""
    queries = data["queries"]
    answers = searched(coding_sessions(data), [q["query"] for q in queries], 100, model)
    ranks = []
    for query, hits in zip(queries, answers, strict=True):
        found = list(dict.fromkeys(hit["session"] for hit in hits))
        ranks.append(min((found.index(s) + 1 for s in query["sessions"] if s in found), default=0))
    return {
        "queries": len(ranks),
        "hit@1": mean(rank == 1 for rank in ranks),
        "hit@10": mean(1 <= rank <= 10 for rank in ranks),
        "MRR": mean(1 / rank if rank else 0 for rank in ranks),
    }


def chat_sessions(conversation):
    """The transcripts, with each turn as a prompt, and the turns' ids by session and text."""
    transcripts, turns = [], {}
    for name, session in conversation.items():
        if isinstance(session, list):
            start = datetime.strptime(conversation[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
            transcripts.append(transcript := Transcript(start=start.astimezone()))
            for turn in session:
                photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
                text = f"{turn['speaker']}: {turn['text']}{photo}".strip()
                transcript.prompt(text)
                turns[transcript.session, text] = turn["dia_id"]
    return transcripts, turns


def questions_with_evidence(sample, known):
    asked = (q for q in sample["qa"] if q["category"] <= 4)
    pairs = ((q["question"], set(re.findall(r"D\d+:\d+", " ".join(q["evidence"])))) for q in asked)
    return [(question, evidence & known) for question, evidence in pairs if evidence & known]


def locomo(data, model):
    """What share of a question's evidence turns is among the first ten hits?"""
    recalls = []
    for sample in data:
        transcripts, turns = chat_sessions(sample["conversation"])
        questions = questions_with_evidence(sample, set(turns.values()))
        answers = searched(transcripts, [question for question, _ in questions], 10, model)
        for (_, evidence), hits in zip(questions, answers, strict=True):
            found = {turns.get((hit["session"], hit["text"])) for hit in hits}
            recalls.append(len(found & evidence) / len(evidence))
    return {"questions": len(recalls), "recall@10": mean(recalls)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=Path)
    parser.add_argument("--locomo", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL, help="the embedding model")
    arguments = parser.parse_args()
    if not (arguments.commits or arguments.locomo):
        parser.error("name at least one data file")
    for measure, path in ((commit_to_session, arguments.commits), (locomo, arguments.locomo)):
        if path:
            figures = measure(json.loads(path.read_text()), arguments.model)
            print(measure.__name__, json.dumps({k: round(v, 3) for k, v in figures.items()}))


if __name__ == "__main__":
    main()
