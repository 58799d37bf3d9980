% The drawing benchmark in Psychtoolbox, with its float framebuffer and gamma correction.
% Reads PEER_STIMULUS (dots or gabors) and PEER_COUNT from the environment, and runs until killed.
addpath(genpath('/usr/share/psychtoolbox-3'));
Screen('Preference', 'SkipSyncTests', 2);
Screen('Preference', 'VisualDebugLevel', 0);
PsychImaging('PrepareConfiguration');
PsychImaging('AddTask', 'General', 'FloatingPoint32Bit');
PsychImaging('AddTask', 'General', 'NormalizedHighresColorRange');
PsychImaging('AddTask', 'FinalFormatting', 'DisplayColorCorrection', 'SimpleGamma');
[win, rect] = PsychImaging('OpenWindow', 0, 0.5);
PsychColorCorrection('SetEncodingGamma', win, 1 / 2.2);
[cx, cy] = RectCenter(rect);
count = str2double(getenv('PEER_COUNT'));
frame_count = 1e6;

if strcmp(getenv('PEER_STIMULUS'), 'dots')
  Screen('BlendFunction', win, 'GL_SRC_ALPHA', 'GL_ONE_MINUS_SRC_ALPHA');
  positions = zeros(1, count);
  for frame = 1:frame_count
    positions += 3;
    is_replotted = rand(1, count) < 0.5 | abs(positions) > 400 | frame == 1;
    n = nnz(is_replotted);
    positions(is_replotted) = 400 * sqrt(rand(1, n)) .* exp(2i * pi * rand(1, n));
    Screen('DrawDots', win, [real(positions); imag(positions)], 3, 1, [cx cy], 2);
    Screen('Flip', win);
  end
else
  Screen('BlendFunction', win, 'GL_ONE', 'GL_ONE');
  gabor = CreateProceduralGabor(win, 64, 64, 0, [0 0 0 0], 1, 0.5);
  centers = [cx; cy] + 1000 * (rand(2, count) - 0.5);
  rects = [centers - 32; centers + 32];
  % Phase, frequency, sigma, contrast and aspect ratio.
  parameters = repmat([0; 1 / 16; 64 / 6; 0.05; 1; 0; 0; 0], 1, count);
  for frame = 1:frame_count
    parameters(1, :) = 24 * frame;
    Screen('DrawTextures', win, gabor, [], rects, 37 * (0:count - 1), [], [], [], [], ...
           kPsychDontDoRotation, parameters);
    Screen('Flip', win);
  end
end
sca;
