# shellcheck shell=bash
# Functions for a job in the guest. Tachisto runs as an ordinary member of the group tachisto, with
# the packaged udev rules. Each session leaves its logs in /run/out/NAME.
set -eu
export PATH=/run/input:/usr/sbin:/usr/bin HOME=/run/home XDG_RUNTIME_DIR=/run/home LANG=C.UTF-8
readonly USER_ID=4000
server_pid='' seatd_pid='' injector_pid='' program_pid='' logger_pid='' session=''

# Starts no process, which would take processor time from the program under test.
sleep_seconds() { read -rt "$1" <>/run/idle || true; }

# wait_until SECONDS COMMAND...
wait_until() {
    local deadline=$((SECONDS + $1))
    shift
    until "$@"; do
        ((SECONDS < deadline)) || { echo "timeout: $*" >&2; return 1; }
        sleep_seconds 0.1
    done
}

stop_process() {
    [[ -n $1 ]] || return 0
    kill -CONT "$1" 2>/dev/null || true
    kill "$1" 2>/dev/null || true
    wait "$1" || true
}

# While the guest is idle, waiting for a file from the host, its clock jumps from timer to timer:
# a cold read of Mesa's LLVM can take a minute of guest time, and trip Tachisto's watchdog. A busy
# loop at idle priority holds the clock to the instruction count.
hold_clock() {
    chrt -i 0 busy_loop &
    busy_loop_pid=$!
}

release_clock() { stop_process "$busy_loop_pid"; }

set_up_guest() {
    mkfifo /run/idle
    install -d -m 700 -o $USER_ID /run/home
    echo "tachisto:x:$USER_ID:" >>/etc/group
    echo "observer:x:$USER_ID:$USER_ID::/run/home:/bin/sh" >>/etc/passwd
    mkdir -p /run/udev/rules.d
    cp /run/input/*.rules /run/udev/rules.d/
    /usr/lib/systemd/systemd-udevd --daemon --resolve-names=never
    udevadm trigger --action=add --subsystem-match=input --subsystem-match=drm
    udevadm settle
}

# load_module NAME: loads the kernel module, and gives its devices to the group tachisto.
load_module() {
    /run/busybox modprobe "$1"
    udevadm settle
}

# print_modeline HZ: 320x240, so that emulation is fast.
print_modeline() { echo "$(($1 / 10)).$(($1 % 10)) 320 336 368 400 240 241 244 250 +hsync +vsync"; }

# start_xorg HZ
start_xorg() {
    cat >/run/xorg.conf <<END
Section "Device"
    Identifier "vkms"
    Driver "modesetting"
    Option "kmsdev" "/dev/dri/card0"
    Option "AccelMethod" "glamor"
EndSection
Section "Monitor"
    Identifier "Virtual-1"
    Modeline "test" $(print_modeline "$1")
    Option "PreferredMode" "test"
EndSection
END
    rm -f /run/display
    # Glamor, which DRI3 and page flips need, accepts softpipe but not llvmpipe.
    GALLIUM_DRIVER=softpipe /usr/lib/xorg/Xorg -config /run/xorg.conf -logfile /run/out/xorg.log \
        -displayfd 3 -noreset -nolisten tcp -s 0 vt1 3>/run/display 2>/run/out/xorg.stderr &
    server_pid=$!
    echo $server_pid >/run/server.pid
    wait_until 600 test -s /run/display
    DISPLAY=:$(</run/display)
    export DISPLAY MESA_LOADER_DRIVER_OVERRIDE=kms_swrast
}

start_seatd() {
    seatd 2>/run/out/seatd.log &
    seatd_pid=$!
    wait_until 300 test -S /run/seatd.sock
}

# start_weston HZ [RENDERER]
start_weston() {
    printf '%s\n' '[core]' idle-time=0 require-input=false '[output]' name=Virtual-1 \
        "mode=$(print_modeline "$1")" >/run/weston.ini
    local options=()
    [[ ${2:-pixman} != pixman ]] || options+=(--use-pixman)
    # Weston 10 opens the terminal itself. Later versions need a seat daemon.
    if [[ $(weston --help) == *--tty=* ]]; then
        options+=(--tty=1)
    else
        start_seatd
    fi
    (umask 0 && exec weston --backend=drm-backend.so --config=/run/weston.ini --socket=wayland-vm \
        --shell=kiosk-shell.so --log=/run/out/weston.log "${options[@]}") &
    server_pid=$!
    echo $server_pid >/run/server.pid
    wait_until 600 test -S /run/home/wayland-vm
    export WAYLAND_DISPLAY=wayland-vm
}

# start_sway HZ
start_sway() {
    printf '%s\n' 'xwayland disable' 'swaybg_command -' 'swaynag_command -' \
        "output Virtual-1 modeline $(print_modeline "$1")" >/run/sway.conf
    start_seatd
    chmod 777 /run/seatd.sock
    # Sway refuses to run as root.
    WLR_RENDERER=pixman SWAYSOCK=/run/home/sway.sock setpriv --reuid=$USER_ID --regid=$USER_ID \
        --clear-groups sway -c /run/sway.conf 2>/run/out/sway.log &
    server_pid=$!
    echo $server_pid >/run/server.pid
    wait_until 600 test -S /run/home/sway.sock
    export WAYLAND_DISPLAY=wayland-1
}

stop_server() {
    stop_process "$server_pid"
    stop_process "$seatd_pid"
    server_pid='' seatd_pid=''
    rm -f /run/server.pid
    unset DISPLAY WAYLAND_DISPLAY MESA_LOADER_DRIVER_OVERRIDE
}

# begin_session NAME SEED [FAULT...]: plugs in the keyboard and mouse.
begin_session() {
    session=/run/out/$1
    shift
    install -d -o $USER_ID "$session"
    cd "$session"
    inject_events "$@" >events.csv &
    injector_pid=$!
    wait_until 60 test -s events.csv
    udevadm settle
}

# start_program ARGUMENT...: without a display server, /dev/tty1 is its controlling terminal,
# which lasts only while a descriptor of it is open.
start_program() {
    local terminal=(setsid --ctty) input=/dev/tty1
    : >program.log
    [[ -z $server_pid ]] || terminal=() input=/dev/null
    "${terminal[@]}" prlimit --rtprio=50 --memlock=unlimited \
        setpriv --reuid=$USER_ID --regid="${GROUP_ID:-$USER_ID}" --clear-groups \
        env LD_PRELOAD="${PRELOAD:-}" sh -c 'exec tachisto "$@" 3<&0 </dev/null' tachisto "$@" \
        <>$input >program.json 2>program.log &
    program_pid=$!
    echo $program_pid >/run/program.pid
}

has_exited() { [[ ! -e /proc/$program_pid/exe ]]; }
has_started() { [[ $(<program.log) == *'flip clock'* ]] || has_exited; }

# start_trials ARGUMENT...: runs protocol.yaml with the session's rig.yaml, and starts the injector.
start_trials() {
    hold_clock
    start_program run protocol.yaml --observer o1 --skip-intro --override calibration --json \
        --rig rig.yaml "$@"
    wait_until 60 has_started
    release_clock
    kill -USR1 "$injector_pid"
}

start_crc_log() {
    crc_log >crc.csv &
    logger_pid=$!
    wait_until 60 test -s crc.csv
}

# end_session SECONDS: waits that long for the program to exit.
end_session() {
    wait_until "$1" has_exited || kill -KILL $program_pid
    local status=0
    wait $program_pid || status=$?
    echo $status >program.status
    stop_process "$injector_pid"
    stop_process "$logger_pid"
    injector_pid='' logger_pid=''
    [[ -z $server_pid ]] || kill -CONT "$server_pid"
    echo detect >/sys/class/drm/card0-Virtual-1/status
    /run/busybox chvt 1
}

# run_command NAME ARGUMENT...: a session that needs no faults, and ends by itself.
run_command() {
    begin_session "$1" 0
    shift
    [[ -z ${RIG:-} ]] || { mkdir study && echo "$RIG" >study/rig.yaml && chown -R $USER_ID study; }
    hold_clock
    start_program "$@" --json
    kill -USR1 $injector_pid
    end_session 120
    release_clock
}

# save_console NAME: the CRTC's state, and the text of the first terminal.
save_console() {
    cp /sys/kernel/debug/dri/vkms/state "$1.state"
    cp /dev/vcs1 "$1.text"
}
