# The attentional blink (Raymond, Shapiro and Arnell 1992): name the white letter, and detect a later X.
name: attentional-blink
variables:
  t1_index: {integer: [6, 10]}
  stream:
    sample: A B C D E F G H J K L M N P R S T U V W
    count: 20
    replace: {"${t1_index + lag}": $probe}
  present: {select: "${probe == 'X'}", from: ["no", "yes"]}
  t1: {select: $t1_index, from: $stream}
items:
  cross: {shape: cross, size: 0.3 deg}
  letters:
    sequence: {texts: $stream, duration: 100 ms}
    size: 1 deg
    luminance: "${index == t1_index}"
  letter_question: {text: Type the white letter and press Enter., at: [0, 2 deg]}
  x_question: {text: "Was there an X? J for yes, F for no."}
trials:
  stream:
    - {name: fixation, duration: 500 ms, show: [cross]}
    - {name: letters, duration: 2 s, show: [letters]}
    - {name: name, until: response, show: [letter_question],
       response: {name: first, type: text, target: $t1, max_length: 1}}
    - {name: detect, until: response, show: [x_question],
       response: {name: second, keys: {"yes": j, "no": f}, target: $present}}
instructions: Letters will flash by. Remember the white one, and watch for an X after it.
sessions:
  - name: main
    conditions: {lag: [1, 2, 3, 4, 5, 6, 7, 8], probe: [X, ""]}
    repetitions: 20
    break_every: 80
analyses:
  - {name: T2 given T1, measure: accuracy, response: second, by: [lag], slope: false,
     where: {first_correct: 1, probe: X}, labels: {accuracy: T2 correct given T1}}
simulated_observer:
  responses:
    first: {accuracy: 0.9}
    second: {accuracy: "${0.9 - 0.5 * exp(-(lag - 2.8) ^ 2 / 2.5)}"}
