# A whole experiment on one labelled text file. It holds out a test part, cross-validates n-grams x alpha x C x beta on
# the rest (results.tsv, best row first), and compares the best two systems on the test part (comparison.txt).
#
#   make -j2 -f scripts/experiment.mk
#   make -j2 -f scripts/experiment.mk DATA=export.csv READ='--text title,body --label team' ALPHAS='0.1 1' REPEATS=3
#
# Every stage is a file in OUT. nbsvm renames a file into place only when it is whole, so after Ctrl-C the same
# command carries on, and a changed setting repeats only the stages that depend on it.

DATA = data/train.tsv
READ =
OUT = build/experiment
TEST_SIZE = 0.2
SEED = 0
FOLDS = 5
REPEATS = 2
METRIC = accuracy
NGRAMS = 1 2
NORM = before
ALPHAS = 0.1 0.25 1
COSTS = 0.1 1 10
BETAS = 0:1:0.25

# $(call setting,NAME,VALUE) names a file that changes when VALUE does, so that a stage can depend on a variable.
setting = $(shell mkdir -p $(OUT); file=$(OUT)/$1.setting; value='$(subst ','\'',$2)'; \
	[ -f $$file ] && [ "$$(cat $$file)" = "$$value" ] || printf '%s\n' "$$value" > $$file; echo $$file)
commas = $(shell echo $1 | tr ' ' ,)

NAME := $(notdir $(DATA))
GRID := --alphas $(call commas,$(ALPHAS)) --costs $(call commas,$(COSTS)) --betas $(call commas,$(BETAS)) \
	--norm $(NORM) --folds $(FOLDS) --repeats $(REPEATS) --seed $(SEED) --metric $(METRIC) --baseline
SWEEPS := $(NGRAMS:%=$(OUT)/%.sweep)
TESTS := $(NGRAMS:%=$(OUT)/%.test.svm)

.DELETE_ON_ERROR:
.SECONDARY:

$(OUT)/comparison.txt: $(OUT)/second.answers $(OUT)/best.answers
	nbsvm compare $(firstword $(TESTS)) $^ --metric $(METRIC) -o $@
	@head -n 6 $(OUT)/results.tsv
	@tail $(OUT)/second.system $(OUT)/best.system $@

# A pattern rule with two targets runs once for both. An ordinary rule would run twice at once under -j.
%/train-$(NAME) %/test-$(NAME): $(DATA) $(call setting,split,$(DATA) $(READ) $(TEST_SIZE) $(SEED))
	nbsvm split $< $*/train-$(NAME) $*/test-$(NAME) $(READ) --test-size $(TEST_SIZE) --seed $(SEED)

$(OUT)/%.train.svm $(OUT)/%.vocab: $(OUT)/train-$(NAME)
	nbsvm vectorize $< $(READ) --ngrams $* --save-vocab $(OUT)/$*.vocab -o $(OUT)/$*.train.svm

$(OUT)/%.test.svm: $(OUT)/test-$(NAME) $(OUT)/%.vocab
	nbsvm vectorize $< $(READ) --vocab $(OUT)/$*.vocab -o $@

$(OUT)/%.sweep: $(OUT)/%.train.svm $(call setting,grid,$(GRID))
	nbsvm sweep $< $(GRID) --tag ngrams=$* -o $@

$(OUT)/results.tsv: $(SWEEPS) $(call setting,ngrams,$(NGRAMS))
	{ head -n 1 $<; awk 'FNR > 1' $(SWEEPS) | LC_ALL=C sort -s -k4,4gr; } > $@.tmp
	mv $@.tmp $@

# A system is the best NBSVM row of an n-gram order. With only one order, each row is a system.
$(OUT)/best.system $(OUT)/second.system: $(OUT)/results.tsv
	awk -v orders=$(words $(NGRAMS)) -v wanted=$(if $(filter best.system,$(@F)),1,2) \
		'$$8 == "nbsvm" && (orders == 1 || !seen[$$9]++) && ++rank == wanted \
		{ print "ngrams=" $$9, "alpha=" $$1, "cost=" $$2, "beta=" $$3 }' $< > $@.tmp
	@test -s $@.tmp || { echo "Error: there is one system, and nothing to compare it with." >&2; exit 1; }
	mv $@.tmp $@

# With --lcr in place of data2lcr, the same rule serves any number of classes.
$(OUT)/%.answers: $(OUT)/%.system $(TESTS)
	export $$(cat $<) && \
	nbsvm calc-lcr $$alpha $(OUT)/$$ngrams.train.svm -o $(OUT)/$*.lcr && \
	nbsvm train -q --cost $$cost --lcr $(OUT)/$*.lcr --norm $(NORM) $(OUT)/$$ngrams.train.svm $(OUT)/$*.model && \
	nbsvm predict -q --scores --beta $$beta --lcr $(OUT)/$*.lcr $(OUT)/$$ngrams.test.svm $(OUT)/$*.model $@
