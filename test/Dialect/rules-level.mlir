// A graph keeps to level 8K.
// Each case has the nearest legal op, then the op that breaks the rule.
// RUN: tosaic-opt %s --tosaic-validate=level=8k --split-input-file --verify-diagnostics

func.func @wrong_rank(%a: tensor<1x1x1x1x1x1xf32>, %b: tensor<1x1x1x1x1x1x1xf32>) {
  %legal = tosaic.abs %a : (tensor<1x1x1x1x1x1xf32>) -> tensor<1x1x1x1x1x1xf32>
  // expected-error @+1 {{WrongRank: a tensor's rank is 7, must be at most 6}}
  %broken = tosaic.abs %b : (tensor<1x1x1x1x1x1x1xf32>) -> tensor<1x1x1x1x1x1x1xf32>
  return
}

// -----

func.func @level_exceeded(%a: tensor<536870911xf32>, %b: tensor<536870912xf32>) {
  %legal = tosaic.abs %a : (tensor<536870911xf32>) -> tensor<536870911xf32>
  // expected-error @+1 {{LevelExceeded: a tensor's size in bytes is 2147483648}}
  %broken = tosaic.abs %b : (tensor<536870912xf32>) -> tensor<536870912xf32>
  return
}

// -----

func.func @level_exceeded(%a: tensor<1x8192x1x1xi8>, %b: tensor<1x8193x1x1xi8>) {
  %legal = tosaic.max_pool2d %a kernel [8192, 1] stride [1, 1] pad [0, 0, 0, 0]
      : (tensor<1x8192x1x1xi8>) -> tensor<1x1x1x1xi8>
  // expected-error @+1 {{LevelExceeded: kernel[0] is 8193, must be at most 8192}}
  %broken = tosaic.max_pool2d %b kernel [8193, 1] stride [1, 1] pad [0, 0, 0, 0]
      : (tensor<1x8193x1x1xi8>) -> tensor<1x1x1x1xi8>
  return
}

// -----

func.func @level_exceeded(%a: tensor<1x1x1x1xi8>) {
  %legal = tosaic.max_pool2d %a kernel [1, 1] stride [1, 8192] pad [0, 0, 0, 0]
      : (tensor<1x1x1x1xi8>) -> tensor<1x1x1x1xi8>
  // expected-error @+1 {{LevelExceeded: stride[1] is 8193}}
  %broken = tosaic.max_pool2d %a kernel [1, 1] stride [1, 8193] pad [0, 0, 0, 0]
      : (tensor<1x1x1x1xi8>) -> tensor<1x1x1x1xi8>
  return
}

// -----

func.func @level_exceeded(%a: tensor<1x1x1x1xf32>, %b: tensor<1xf32>) {
  %legal = tosaic.conv2d %a, %a, %b, %b, %b pad [0, 0, 0, 0] stride [1, 1] dilation [8192, 1] acc_type f32
      : (tensor<1x1x1x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
  // expected-error @+1 {{LevelExceeded: dilation * kernel[0] is 8193}}
  %broken = tosaic.conv2d %a, %a, %b, %b, %b pad [0, 0, 0, 0] stride [1, 1] dilation [8193, 1] acc_type f32
      : (tensor<1x1x1x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
  return
}

// -----

func.func @level_exceeded(%a: tensor<1x2x1x1xi8>) {
  %legal = tosaic.resize %a scale [256, 1, 1, 1] offset [0, 0] border [0, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x2x1x1xi8>) -> tensor<1x257x1x1xi8>
  // expected-error @+1 {{LevelExceeded: the scale of y is 257, must be at most 256}}
  %broken = tosaic.resize %a scale [257, 1, 1, 1] offset [0, 0] border [0, 0] mode NEAREST_NEIGHBOR
      : (tensor<1x2x1x1xi8>) -> tensor<1x258x1x1xi8>
  return
}

// -----

!c = tensor<i1>
func.func @nesting(%c0: !c) {
  tosaic.cond_if %c0, %c0 : (!c, !c) -> () then {
  ^bb0(%c1: !c):
    tosaic.cond_if %c1, %c1 : (!c, !c) -> () then {
    ^bb0(%c2: !c):
      tosaic.cond_if %c2, %c2 : (!c, !c) -> () then {
      ^bb0(%c3: !c):
        tosaic.cond_if %c3, %c3 : (!c, !c) -> () then {
        ^bb0(%c4: !c):
          tosaic.cond_if %c4, %c4 : (!c, !c) -> () then {
          ^bb0(%c5: !c):
            tosaic.cond_if %c5, %c5 : (!c, !c) -> () then {
            ^bb0(%c6: !c):
              // expected-error @+1 {{LevelExceeded: the depth of nesting is 7}}
              tosaic.cond_if %c6, %c6 : (!c, !c) -> () then {
              ^bb0(%c7: !c):
                tosaic.yield
              } else {
              ^bb0(%c7: !c):
                tosaic.yield
              }
              tosaic.yield
            } else {
            ^bb0(%c6: !c):
              tosaic.yield
            }
            tosaic.yield
          } else {
          ^bb0(%c5: !c):
            tosaic.yield
          }
          tosaic.yield
        } else {
        ^bb0(%c4: !c):
          tosaic.yield
        }
        tosaic.yield
      } else {
      ^bb0(%c3: !c):
        tosaic.yield
      }
      tosaic.yield
    } else {
    ^bb0(%c2: !c):
      tosaic.yield
    }
    tosaic.yield
  } else {
  ^bb0(%c1: !c):
    tosaic.yield
  }
  return
}
