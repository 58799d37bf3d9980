# The control experiment of Fruend (2020): can a naive observer recognise grey CIFAR-10 images?
# It needs a folder with a subfolder of images for each class:
#   tachisto stimuli import cifar10/test --name cifar10 --encoding srgb
name: naming
keys: {left: left, right: right}

items:
  question: {text: "Which image is the $class?", at: [0 px, 90 px]}
  left: {random_image: cifar10, where: {folder: $left}, size: 64 px, at: [-64 px, 0 px]}
  right: {random_image: cifar10, where: {folder: $right}, size: 64 px, at: [64 px, 0 px]}

trials:
  pair:
    - {name: question, duration: 500 ms, show: [question]}
    - {name: images, duration: 30 s, until: response, show: [question, left, right], stimulus: true}

instructions: |
  You will see a question and two small images.

  Press the left or the right arrow key, for the image that the question asks for.

break_every: 100
tabulate: [class]

sessions:
  - name: naming
    conditions: naming.csv     # every pair of two classes, with the named one on either side
    balance: [class, target]
    trials: 500
