"""Hugging Face models small enough to build in a test."""

import transformers


def tiny_encoder(folder, sentences):
    """A BERT of 64 positions that knows the words of `sentences`."""
    words = sorted({token for sentence in sentences for token in sentence.tokens})
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    (folder / "vocab.txt").write_text("\n".join(special + words), "utf-8")
    tokenizer = transformers.BertTokenizerFast(folder / "vocab.txt", do_lower_case=False)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "max_position_embeddings": 64}
    config = transformers.BertConfig(
        vocab_size=len(tokenizer), num_hidden_layers=1, num_attention_heads=2, **sizes
    )
    transformers.set_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def tiny_tagger(folder, sentences):
    """That encoder, fine-tuned on `sentences` with nothing but torch."""
    import torch

    from benchmark.corpus.schemes import encode

    tags = [encode(sentence.spans, len(sentence)) for sentence in sentences]
    names = sorted({tag for row in tags for tag in row})
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_encoder(folder, sentences))
    model = transformers.BertForTokenClassification.from_pretrained(
        folder, id2label=dict(enumerate(names))
    )
    words = [list(sentence.tokens) for sentence in sentences]
    batch = tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt")
    labels = [
        [-100 if word is None else names.index(row[word]) for word in batch.word_ids(index)]
        for index, row in enumerate(tags)
    ]
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(40):
        optimiser.zero_grad()
        model(**batch, labels=torch.tensor(labels)).loss.backward()
        optimiser.step()
    model.save_pretrained(folder)
    return str(folder)
