# Every form of "to have", main verb or auxiliary. The grammar adds 've, 's and 'd.
words: [have, haven't, has, hasn't, had, hadn't, having]
grammar: have
